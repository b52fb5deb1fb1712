"""Simulates the far end of an LCUS relay's serial line, on a pseudo-terminal."""

import os
import tty
from contextlib import suppress

_COMMAND_BYTES = 4


class SimulatedRelay:
    def __init__(self) -> None:
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self.port = os.ttyname(self._slave)
        self._received = b""

    @property
    def is_on(self) -> bool:
        with suppress(BlockingIOError):
            self._received += os.read(self._master, 4096)
        whole = len(self._received) // _COMMAND_BYTES * _COMMAND_BYTES
        return whole > 0 and self._received[whole - 2] == 1

    def close(self) -> None:
        os.close(self._master)
        os.close(self._slave)
