"""A relay module on a GPIO line. It has no timer."""

from typing import ClassVar

from pydantic import NonNegativeInt

from edged.relays.contract import Polled, Relay, Surroundings
from edged.relays.pins import Pins
from edged.settings import Settings


class GpioSettings(Settings):
    line: NonNegativeInt  # of gpio_chip
    active_low: bool  # It has no default: a wrong guess would hold the door open.


class GpioRelay(Relay):
    settings: ClassVar = GpioSettings

    def __init__(self, settings: GpioSettings, surroundings: Surroundings) -> None:
        self._line = settings.line
        self._pins = Pins(surroundings.gpio_chip, [], [settings.line], settings.active_low)

    def unlock(self, seconds: float, card: str | None) -> None:
        self._pins.drive({self._line: True})

    def lock(self) -> None:
        self._pins.drive({self._line: False})

    def poll(self) -> Polled:
        return Polled(is_on=self._pins.is_active(self._line))

    def close(self) -> None:
        self._pins.close()
