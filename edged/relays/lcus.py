"""LCUS USB relays (CH340). They have no timer and do not acknowledge."""

import termios
from contextlib import suppress
from typing import ClassVar

import serial
from pydantic import Field

from edged.relays.contract import Polled, Relay, Surroundings
from sensors.settings import ConfigPath, Settings

_START = 0xA0
_WRITE_TIMEOUT_S = 0.2


class LcusSettings(Settings):
    port: ConfigPath
    channel: int = Field(default=1, ge=1, le=8)


class LcusRelay(Relay):
    settings: ClassVar = LcusSettings

    def __init__(self, settings: LcusSettings, surroundings: Surroundings) -> None:
        self._channel = settings.channel
        self._port = serial.Serial(str(settings.port), 9600, write_timeout=_WRITE_TIMEOUT_S)

    def unlock(self, seconds: float, card: str | None) -> None:
        self._switch(1)

    def lock(self) -> None:
        self._switch(0)

    def poll(self) -> Polled:
        self._port.read(self._port.in_waiting)
        return Polled()

    def close(self) -> None:
        self._port.close()

    def _switch(self, state: int) -> None:
        command = [_START, self._channel, state]
        try:
            self._port.write(bytes([*command, sum(command) & 0xFF]))
        except OSError:
            # What is left in the port's buffer would otherwise go out when the line recovers.
            with suppress(termios.error):
                self._port.reset_output_buffer()
            raise
