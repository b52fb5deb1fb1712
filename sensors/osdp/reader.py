"""A peripheral's card reader, keypad, light and buzzer."""

import logging
import time
from collections.abc import Iterable

from osdp import Capability
from osdp.events import CardRead, Event, KeyPress

from sensors.osdp.peripheral import Peripheral
from sensors.osdp.signals import light, sound
from sensors.reader import Credential, Prompt
from sensors.readers.keypad import Keypad
from sensors.readers.wiegand import Bits, Spelling34, decode

log = logging.getLogger(__name__)


class Reader:
    def __init__(self, peripheral: Peripheral, spelling_34: Spelling34) -> None:
        self.peripheral = peripheral
        self._spelling_34 = spelling_34
        self._keypad = Keypad()
        self._unshown: Prompt | None = Prompt.READY

    def show(self, prompt: Prompt) -> None:
        """At the next `serve`; only the newest prompt matters."""
        self._unshown = prompt

    def serve(self, events: Iterable[Event]) -> list[Credential]:
        """After each turn of the bus, with the peripheral's events."""
        if not self.peripheral.is_current:
            self._keypad.clear()
            self._unshown = Prompt.READY  # it may have lost power, and a prompt would be late
            return []
        if self._unshown and None not in self.peripheral.outcomes:
            self._signal(self._unshown)
            self._unshown = None
        now_s = time.monotonic()
        return [credential for event in events for credential in self._read(event, now_s)]

    def _read(self, event: Event, now_s: float) -> list[Credential]:
        if isinstance(event, KeyPress):
            return [Credential(now_s, pin=pin) for pin in self._keypad.press(event.data, now_s)]
        if isinstance(event, CardRead):
            self._keypad.clear()
            if card := decode(Bits(event.data, event.bits or 0), self._spelling_34):
                return [Credential(now_s, card)]
            log.warning("%s: %s bits are no card, or fail parity", self.peripheral.name, event.bits)
        return []

    def _signal(self, prompt: Prompt) -> None:
        peripheral = self.peripheral
        if peripheral.count(Capability.LEDControl):
            peripheral.submit(light(prompt))
        if peripheral.count(Capability.AudibleControl) and (beeps := sound(prompt)):
            peripheral.submit(beeps)
