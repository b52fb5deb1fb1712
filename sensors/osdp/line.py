"""Works the serial line under LibOSDP from the caller's own thread.

LibOSDP's own thread would resend an unanswered unlock whenever the line came back, and would keep
a failed process alive. Here bytes move only during `turn`, and never again after a fault.
"""

import signal
import time
from collections.abc import Callable

from osdp import Channel, ControlPanel, LogLevel, PeripheralDevice

from sensors.osdp.settings import LineSettings
from sensors.serial_port import SerialPort

LOG_LEVEL = LogLevel.Emergency  # the library can print packets, and with them PINs and keys
TURN_S = 0.02  # the standard wants a turn every 50 ms
ANSWER_S = 0.9
_STEPS = 3  # of the library's state machine, from taking a reply to sending the next command
_MARK, _POLL = b"\xff", b"\x60"
_HEADER_BYTES = 5  # start, address, length (two), control
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


class Line(Channel):
    def __init__(self, settings: LineSettings) -> None:
        self.last_sent = b""
        self._answered = b""  # the last packet that was followed by anything
        self._port = SerialPort(settings.port, settings.baud)
        self._fault = ""
        self._deadline = float("inf"), ""

    def turn(self, end: ControlPanel | PeripheralDevice, wait_s: float) -> None:
        self._port.wait(min(wait_s, TURN_S))
        deadline_s, fault = self._deadline
        if time.monotonic() > deadline_s:
            self._fault = self._fault or fault
        # A signal's exception would be lost inside one of the library's callbacks.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        try:
            for _ in range(_STEPS):
                if self._fault:
                    raise OSError(self._fault)
                end.ctx.refresh()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def finish(
        self,
        turn: Callable[[float], None],
        is_done: Callable[[], object],
        fault: str,
        within_s: float = ANSWER_S,
    ) -> None:
        """Takes turns until it is done. If that fails, nothing is ever sent again."""
        self._deadline = time.monotonic() + within_s, fault
        try:
            while not is_done():
                turn(TURN_S)
        except OSError as error:
            self._fault = str(error)
            raise
        self._deadline = float("inf"), ""

    def answered_poll(self, address: int) -> bool:
        """Returns whether the last answer was to a poll, and not to the library's own commands."""
        packet = self._answered.removeprefix(_MARK)
        if len(packet) <= _HEADER_BYTES or packet[1] != address:
            return False
        security_bytes = packet[_HEADER_BYTES]  # that block starts with its own length
        return packet[_HEADER_BYTES + security_bytes :].startswith(_POLL)

    def close(self) -> None:
        self._port.close()

    # The library's C code calls these three, so they must not raise.

    def read(self, max_bytes: int) -> bytes:
        try:
            data = self._port.read(max_bytes)
        except OSError as error:
            self._fault = str(error)
            return b""
        if data:
            self._answered = self.last_sent
        return data

    def write(self, buf: bytes) -> int:
        self.last_sent = bytes(buf)
        try:
            self._port.write(buf)
        except OSError as error:
            self._fault = str(error)
        return len(buf)

    def flush(self) -> None:
        try:
            self._port.discard()
        except OSError as error:
            self._fault = str(error)
