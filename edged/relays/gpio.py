"""Drives a relay module on a GPIO line. It has no timer."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import ClassVar

import gpiod
from gpiod.line import Bias, Direction, Value
from pydantic import NonNegativeInt

from edged.relays.contract import Polled, Relay, RelayContext
from edged.settings import Settings

DEBOUNCE = timedelta(milliseconds=10)


class Pins:
    """Holds GPIO lines through gpiod. Outputs start off and are left off."""

    def __init__(
        self,
        chip: Path,
        inputs: Collection[int],
        outputs: Collection[int],
        active_low: bool = False,
    ) -> None:
        """Requests the lines. An input is a switch between its line and ground."""
        self._outputs = outputs
        switch = gpiod.LineSettings(
            direction=Direction.INPUT, bias=Bias.PULL_UP, active_low=True, debounce_period=DEBOUNCE
        )
        output = gpiod.LineSettings(
            direction=Direction.OUTPUT, active_low=active_low, output_value=Value.INACTIVE
        )
        lines = dict.fromkeys(inputs, switch) | dict.fromkeys(outputs, output)
        try:
            self._request = gpiod.request_lines(str(chip), dict(lines.items()), consumer="edged")
        except (OSError, ValueError) as error:
            raise OSError(
                f"lines {sorted(lines)} of {chip} cannot be had ({error}); check gpio_chip, that"
                " this user may open it, and with gpioinfo that the lines exist and are free"
            ) from None

    def is_active(self, line: int) -> bool:
        """Returns whether a switch is closed or an output is on."""
        return self._request.get_value(line) is Value.ACTIVE

    def drive(self, levels: Mapping[int, bool]) -> None:
        for line, is_on in levels.items():
            self._request.set_value(line, Value.ACTIVE if is_on else Value.INACTIVE)

    def close(self) -> None:
        with suppress(OSError, gpiod.RequestReleasedError):  # gone, or closed already
            self.drive(dict.fromkeys(self._outputs, False))
        self._request.release()


class GpioSettings(Settings):
    line: NonNegativeInt  # of gpio_chip
    active_low: bool  # It has no default: a wrong guess would hold the door open.


class GpioRelay(Relay):
    settings: ClassVar = GpioSettings

    def __init__(self, settings: GpioSettings, context: RelayContext) -> None:
        self._line = settings.line
        self._pins = Pins(context.gpio_chip, [], [settings.line], settings.active_low)

    def unlock(self, seconds: float, card: str | None) -> None:
        self._pins.drive({self._line: True})

    def lock(self) -> None:
        self._pins.drive({self._line: False})

    def poll(self) -> Polled:
        return Polled(is_on=self._pins.is_active(self._line))

    def close(self) -> None:
        self._pins.close()
