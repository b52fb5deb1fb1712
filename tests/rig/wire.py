"""A serial cable between two pseudo-terminals. What is sent while it is cut is lost."""

import os
import select
import threading
import tty
from contextlib import suppress


class Wire:
    """`near` is the controller's port and `far` the device's."""

    def __init__(self, folder, name="wire"):
        self.near, self.far = folder / name, folder / f"{name}-far"
        self.is_cut = False
        self.is_cut_outwards = False  # only what the controller sends is lost
        self.carried = b""
        self._ends = [os.openpty(), os.openpty()]
        for link, (master, slave) in zip([self.near, self.far], self._ends, strict=True):
            tty.setraw(slave)
            os.set_blocking(master, False)
            link.symlink_to(os.ttyname(slave))
        self._is_open = True
        self._thread = threading.Thread(target=self._carry, daemon=True)
        self._thread.start()

    def unplug(self):
        """The controller's adapter."""
        if self._is_open:
            self._is_open = False
            self._thread.join()
            self.near.unlink()
            for end in self._ends[0]:
                os.close(end)

    def close(self):
        self.unplug()
        for end in self._ends[1]:
            os.close(end)

    def _carry(self):
        (near, _), (far, _) = self._ends
        while self._is_open:
            for source in select.select([near, far], [], [], 0.05)[0]:
                sent = os.read(source, 4096)
                if not (self.is_cut or (self.is_cut_outwards and source == near)):
                    with suppress(BlockingIOError):  # nobody listens at the other end
                        os.write(far if source == near else near, sent)
                    self.carried += sent
