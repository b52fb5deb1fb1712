"""Each prompt as light and sound. Only red, green and amber, which most readers have."""

from typing import NamedTuple

from osdp import LEDColor, TemporaryLEDControlCode
from osdp.commands import LED, Buzzer, PermanentLEDParams, TemporaryLEDParams

from sensors.reader import Prompt


class Signal(NamedTuple):
    """Times are in tenths of a second."""

    colour: LEDColor
    other_colour: LEDColor
    blink: int  # 0 is steady
    lasts: int  # on the reader's own timer, so that a dead gate never leaves it green
    beeps: int
    beep: int = 1


_RED, _GREEN, _AMBER, _DARK = LEDColor.Red, LEDColor.Green, LEDColor.Amber, LEDColor.Black
_SIGNALS = {
    Prompt.ACCEPTED: Signal(_GREEN, _DARK, blink=0, lasts=30, beeps=1),
    Prompt.TRY_AGAIN: Signal(_AMBER, _DARK, blink=2, lasts=30, beeps=2),
    Prompt.USE_CARD: Signal(_AMBER, _RED, blink=3, lasts=30, beeps=3),
    Prompt.ENTER_PIN: Signal(_AMBER, _DARK, blink=0, lasts=600, beeps=1, beep=3),
    Prompt.REFUSED: Signal(_RED, _DARK, blink=1, lasts=30, beeps=1, beep=10),
}
_AT_REST = PermanentLEDParams(on_color=_RED, on_count=1)


def light(prompt: Prompt) -> LED:
    temporary = TemporaryLEDParams(control_code=TemporaryLEDControlCode.Cancel)
    if signal := _SIGNALS.get(prompt):
        temporary = TemporaryLEDParams(
            on_color=signal.colour,
            off_color=signal.other_colour,
            on_count=signal.blink or 1,
            off_count=signal.blink,
            timer_count=signal.lasts,
        )
    return LED(temporary=temporary, permanent=_AT_REST)


def sound(prompt: Prompt) -> Buzzer | None:
    signal = _SIGNALS.get(prompt)
    return Buzzer(on_count=signal.beep, off_count=1, rep_count=signal.beeps) if signal else None
