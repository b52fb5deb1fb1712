"""The door's inputs and lights, on the relay's board or on GPIO."""

from collections.abc import Mapping

from edged.relays.settings import WiringSettings
from sensors.reader import Prompt


class Wiring:
    def __init__(self, settings: WiringSettings) -> None:
        self._settings = settings
        self._pins = None
        lines = [wire.gpio for wire in settings.inputs.values() if wire.gpio is not None]
        if lines or settings.lights:
            from edged.relays.pins import Pins

            self._pins = Pins(settings.gpio_chip, lines, set(settings.lights.values()))

    def levels(self, board: Mapping[int, bool]) -> dict[str, bool]:
        """Which inputs are active. `board` says which of the relay's own circuits are closed."""
        on_gpio = self._pins.closed() if self._pins else {}
        levels: dict[str, bool] = {}
        for name, wire in self._settings.inputs.items():
            is_closed = on_gpio[wire.gpio] if wire.gpio is not None else board.get(wire.input or 0)
            if is_closed is not None:
                levels[name] = is_closed == (wire.active_when == "closed")
        return levels

    def show(self, prompt: Prompt) -> None:
        lights = self._settings.lights
        if self._pins and lights:
            self._pins.drive({line: line == lights.get(prompt) for line in lights.values()})

    def close(self) -> None:
        if self._pins:
            self._pins.close()
