"""GPIO lines through gpiod. Outputs start off and are left off."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from pathlib import Path

import gpiod
from gpiod.line import Bias, Direction, Value

DEBOUNCE = timedelta(milliseconds=10)


class Pins:
    def __init__(
        self,
        chip: Path,
        inputs: Collection[int],
        outputs: Collection[int],
        active_low: bool = False,
    ) -> None:
        """An input is a switch between its line and ground."""
        self._inputs, self._outputs = list(inputs), outputs
        switch = gpiod.LineSettings(
            direction=Direction.INPUT, bias=Bias.PULL_UP, active_low=True, debounce_period=DEBOUNCE
        )
        output = gpiod.LineSettings(
            direction=Direction.OUTPUT, active_low=active_low, output_value=Value.INACTIVE
        )
        lines = dict.fromkeys(inputs, switch) | dict.fromkeys(outputs, output)
        self._request = gpiod.request_lines(str(chip), dict(lines.items()), consumer="edged")

    def closed(self) -> dict[int, bool]:
        return {line: self._request.get_value(line) is Value.ACTIVE for line in self._inputs}

    def drive(self, levels: Mapping[int, bool]) -> None:
        for line, is_on in levels.items():
            self._request.set_value(line, Value.ACTIVE if is_on else Value.INACTIVE)

    def close(self) -> None:
        self.drive(dict.fromkeys(self._outputs, False))
        self._request.release()
