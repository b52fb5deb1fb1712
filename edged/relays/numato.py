"""Drives Numato USB relays. They have no timer; they echo each command and end with a prompt."""

import string
import time
from typing import ClassVar

from pydantic import Field

from edged.relays.contract import Polled, Relay, RelayContext
from edged.settings import ConfigPath, Settings
from sensors.serial_port import SerialPort

ANSWER_S = 0.8
_BAUD = 19200
_CHANNELS = string.digits + string.ascii_uppercase


class NumatoSettings(Settings):
    port: ConfigPath
    channel: int = Field(default=0, ge=0, le=31)


class NumatoRelay(Relay):
    settings: ClassVar = NumatoSettings

    def __init__(self, settings: NumatoSettings, context: RelayContext) -> None:
        self._settings = settings
        self._port = SerialPort(settings.port, _BAUD)

    def unlock(self, seconds: float, card: str | None) -> None:
        self._ask("on")

    def lock(self) -> None:
        self._ask("off")

    def poll(self) -> Polled:
        state = self._ask("read")
        if state not in (b"on", b"off"):
            raise OSError(f"{self._settings.port} has no relay {self._settings.channel}")
        return Polled(is_on=state == b"on")

    def close(self) -> None:
        self._port.close()

    def _ask(self, verb: str) -> bytes:
        """Sends a command, and returns what the board says between its echo and its prompt."""
        command = f"relay {verb} {_CHANNELS[self._settings.channel]}".encode()
        self._port.discard()
        self._port.write(command + b"\r")
        until_s = time.monotonic() + ANSWER_S
        heard = b""
        while b">" not in (answer := heard.partition(command)[2]):
            if time.monotonic() > until_s:
                raise OSError(f"no Numato board answers on {self._settings.port}; check the port")
            self._port.wait(until_s - time.monotonic())
            heard += self._port.read()
        return answer.partition(b">")[0].strip()
