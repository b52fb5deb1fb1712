"""An LCUS relay on a pseudo-terminal, which notes when it was switched."""

import os
import select
import threading
import time
import tty

ON, OFF = bytes.fromhex("A00101A2"), bytes.fromhex("A00100A1")


class PtyRelay:
    def __init__(self, link):
        self.link = link
        self.commands = []
        self._reading = threading.Lock()
        self.plug()

    def plug(self):
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.link.symlink_to(os.ttyname(self._slave))
        self._plugged = True
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def unplug(self):
        if self._plugged:
            self.catch_up()
            self._plugged = False
            self._reader.join()
            self.link.unlink()
            os.close(self._master)
            os.close(self._slave)

    @property
    def is_on(self):
        self.catch_up()
        return bool(self.commands) and self.commands[-1][1] == ON

    @property
    def unlocks(self):
        self.catch_up()
        return sum(command == ON for _, command in self.commands)

    def catch_up(self):
        """With all that has been written to it."""
        with self._reading:
            while self._plugged and select.select([self._master], [], [], 0)[0]:
                self.commands.append((time.monotonic(), os.read(self._master, 4)))

    def _read(self):
        while self._plugged:
            if select.select([self._master], [], [], 0.02)[0]:
                self.catch_up()
