"""Provides a serial port that one process holds, that never waits long and never sends late."""

import errno
import select
import termios
from contextlib import suppress
from pathlib import Path

import serial

WRITE_TIMEOUT_S = 0.2
_CHUNK_BYTES = 4096
_FIXES = {
    errno.ENOENT: "does not exist; plug the device in, and look for it in /dev/serial/by-id",
    errno.EACCES: "may not be opened; add this user to the group dialout",
    errno.EAGAIN: "is in use by another program, or by another table of this config",
}


class SerialPort:
    """Uses eight data bits, no parity and one stop bit. Each fault is an OSError naming the fix."""

    def __init__(self, path: Path, baud: int) -> None:
        self._lost = f"{path} was lost; check its cable"
        try:
            self._port = serial.Serial(
                str(path), baud, timeout=0, write_timeout=WRITE_TIMEOUT_S, exclusive=True
            )
        except (OSError, ValueError, termios.error) as error:
            fix = _FIXES.get(getattr(error, "errno", 0), f"is no serial port at {baud} baud")
            raise OSError(f"{path} {fix}") from None

    def wait(self, timeout_s: float) -> None:
        """Waits until there is something to read, or the time is up."""
        select.select([self._port], [], [], max(timeout_s, 0))

    def read(self, most: int = _CHUNK_BYTES) -> bytes:
        """Returns what has arrived, if anything, without waiting."""
        try:
            return self._port.read(most)
        except OSError:
            raise OSError(self._lost) from None

    def discard(self) -> None:
        while self.read():
            continue

    def write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError:
            # What is left in the port's buffer would otherwise go out when the line recovers.
            with suppress(termios.error):
                self._port.reset_output_buffer()
            raise OSError(self._lost) from None

    def close(self) -> None:
        self._port.close()
