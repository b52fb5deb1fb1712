"""Reads card readers that send text on a serial port."""

import time
from collections import deque
from typing import Any, ClassVar

from pydantic import PositiveInt

from sensors.contract import Output, Sensor, Surroundings
from sensors.reader import Credential
from sensors.readers.text import CardText, Framing
from sensors.serial_port import SerialPort
from sensors.settings import ConfigPath, Settings

UNWATCHED_S = 1  # what arrived while nobody looked for longer than this is of unknown age
QUIET_S = 0.1  # a line that is silent this long is between two cards
_LOOK_S = 0.1


class SerialReaderSettings(Settings):
    port: ConfigPath
    baud: PositiveInt = 9600
    framing: Framing = "lines"


class SerialReader(Sensor):
    settings: ClassVar = SerialReaderSettings

    @classmethod
    def output(cls, settings: Any) -> Output:
        return Output.CREDENTIALS

    def __init__(self, settings: SerialReaderSettings, surroundings: Surroundings) -> None:
        self._framing = settings.framing
        self._port = SerialPort(settings.port, settings.baud)
        self._cards: deque[Credential] = deque()
        self._text = CardText(self._framing)
        self._looked_s = time.monotonic()
        self._quiet_s = self._looked_s + QUIET_S  # anything that comes before then is skipped
        self.read(QUIET_S)

    def read(self, timeout_s: float) -> Credential | None:
        until_s = time.monotonic() + timeout_s
        while not self._cards:
            self._port.wait(min(until_s - time.monotonic(), _LOOK_S))
            self._look()
            if self._looked_s >= until_s:
                break
        return self._cards.popleft() if self._cards else None

    def close(self) -> None:
        self._port.close()

    def _look(self) -> None:
        data, now_s = self._port.read(), time.monotonic()
        is_skipping = self._looked_s < self._quiet_s
        if now_s - self._looked_s > UNWATCHED_S or (is_skipping and data):
            self._text, self._quiet_s = CardText(self._framing), now_s + QUIET_S
        else:
            self._cards.extend(Credential(now_s, card) for card in self._text.feed(data, now_s))
        self._looked_s = now_s
