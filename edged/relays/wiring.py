"""Reads the door's inputs and drives its lights, on the relay's board or on GPIO."""

from collections.abc import Mapping

from edged.relays.settings import WiringSettings
from sensors.reader import Prompt

# A level counts once two readings or more have shown it for this long. That is longer than a
# switch bounces, and longest for the input that would hold the door open.
STEADY_S = {"contact": 0.03, "exit": 0.05, "fire": 0.25}


class Wiring:
    """Debounces the door's inputs, and drives its lights."""

    def __init__(self, settings: WiringSettings) -> None:
        self._settings = settings
        self._pins = None
        self._seen: dict[str, tuple[bool, float]] = {}  # each input's last reading, and since when
        lines = [wire.gpio for wire in settings.inputs.values() if wire.gpio is not None]
        if lines or settings.lights:
            try:
                from edged.relays.gpio import Pins
            except ImportError:
                raise OSError("GPIO inputs and lights need edged[gpio] installed") from None
            self._pins = Pins(settings.gpio_chip, lines, set(settings.lights.values()))

    def levels(self, board: Mapping[int, bool], now_s: float) -> dict[str, bool]:
        """Returns whether each steady input is active. `board` has the relay's own new readings."""
        levels: dict[str, bool] = {}
        for name, wire in self._settings.inputs.items():
            if self._pins and wire.gpio is not None:
                is_closed = self._pins.is_active(wire.gpio)
            elif wire.input is not None and wire.input in board:
                is_closed = board[wire.input]
            else:
                continue
            was_closed, since_s = self._seen.get(name, (None, now_s))
            if is_closed != was_closed:
                self._seen[name] = is_closed, now_s
            elif now_s - since_s >= STEADY_S[name]:
                levels[name] = is_closed == (wire.active_when == "closed")
        return levels

    def show(self, prompt: Prompt) -> None:
        lights = self._settings.lights
        if self._pins and lights:
            self._pins.drive({line: line == lights.get(prompt) for line in lights.values()})

    def close(self) -> None:
        if self._pins:
            self._pins.close()
