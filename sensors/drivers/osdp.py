"""Reads an OSDP card reader or keypad on a line of its own."""

import time
from collections import deque
from typing import ClassVar

from sensors.contract import Output, Sensor, SensorContext
from sensors.osdp.bus import Bus, give_keys
from sensors.osdp.reader import Reader
from sensors.osdp.settings import ReaderSettings
from sensors.reader import Credential, Prompt


class OsdpReader(Sensor):
    settings: ClassVar = ReaderSettings
    pair = staticmethod(give_keys)
    gives = Output.CREDENTIALS

    def __init__(self, settings: ReaderSettings, context: SensorContext) -> None:
        self._bus = Bus(settings)
        self._reader = Reader(self._bus.main, settings.wiegand_34)
        self._credentials: deque[Credential] = deque()

    def read(self, timeout_s: float) -> Credential | None:
        until_s = time.monotonic() + timeout_s
        while not self._credentials:
            self._bus.turn(until_s - time.monotonic())
            self._credentials.extend(self._reader.serve(self._bus.main.take_events()))
            if time.monotonic() >= until_s:
                break
        return self._credentials.popleft() if self._credentials else None

    def show(self, prompt: Prompt) -> None:
        self._reader.show(prompt)

    def close(self) -> None:
        self._bus.close()
