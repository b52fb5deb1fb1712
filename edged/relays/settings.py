"""Defines the keys of [door] that say how its inputs and lights are wired."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from edged.settings import ConfigPath, Settings
from sensors.reader import Prompt

GPIO_CHIP = Path("/dev/gpiochip0")


class InputWire(Settings):
    gpio: NonNegativeInt | None = None  # a line of gpio_chip, pulled up
    input: NonNegativeInt | None = None  # an input of the relay's own board
    # This is the circuit's state when the door is open, the button pressed or the alarm raised.
    # It has no default: a wrong guess would hold the door open.
    active_when: Literal["closed", "open"]

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.gpio is None) == (self.input is None):
            raise ValueError("give either gpio or input")
        return self


class WiringSettings(Settings):
    gpio_chip: ConfigPath = GPIO_CHIP
    inputs: dict[Literal["contact", "exit", "fire"], InputWire] = Field(default_factory=dict)
    lights: dict[Prompt, NonNegativeInt] = Field(default_factory=dict)  # lines of gpio_chip

    @model_validator(mode="after")
    def _one_use_for_each_wire(self) -> Self:
        # A contact on the exit button's line would unlock the door whenever it was opened.
        wires = [(wire.gpio, wire.input) for wire in self.inputs.values()]
        wires += [(line, None) for line in set(self.lights.values())]
        if len(set(wires)) < len(wires):
            raise ValueError("two inputs, or an input and a light, are on the same line")
        return self

    @property
    def board_inputs(self) -> list[int]:
        return [wire.input for wire in self.inputs.values() if wire.input is not None]
