"""Drives LCUS USB relays (CH340). They have no timer and do not acknowledge."""

import time
from typing import ClassVar

from pydantic import Field

from edged.relays.contract import Polled, Relay, RelayContext
from edged.settings import ConfigPath, Settings
from sensors.serial_port import SerialPort

_BAUD = 9600
_START = 0xA0
REPEAT_OFF_S = 10  # Nothing would ever show that an "off" had been lost.


class LcusSettings(Settings):
    port: ConfigPath
    channel: int = Field(default=1, ge=1, le=8)


class LcusRelay(Relay):
    settings: ClassVar = LcusSettings

    def __init__(self, settings: LcusSettings, context: RelayContext) -> None:
        self._channel = settings.channel
        self._port = SerialPort(settings.port, _BAUD)
        self._repeat_s = float("inf")

    def unlock(self, seconds: float, card: str | None) -> None:
        self._repeat_s = float("inf")
        self._switch(1)

    def lock(self) -> None:
        self._repeat_s = time.monotonic() + REPEAT_OFF_S
        self._switch(0)

    def poll(self) -> Polled:
        self._port.discard()
        if time.monotonic() >= self._repeat_s:
            self.lock()
        return Polled()

    def close(self) -> None:
        self._port.close()

    def _switch(self, state: int) -> None:
        command = [_START, self._channel, state]
        self._port.write(bytes([*command, sum(command) & 0xFF]))
