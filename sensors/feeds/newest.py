"""Drains a blocking source in a thread, so that a slow consumer never builds a backlog."""

import threading
import time
from collections.abc import Generator
from contextlib import closing
from typing import Annotated, Generic, TypeVar

from pydantic import Field

from sensors.errors import SensorLost

T = TypeVar("T")

DEADLINE_S = 3.0
# A camera may take this much longer over its first frame: handshakes, a key frame, a shutter.
FIRST_FRAME_S = 7.0
CLOSE_WAIT_S = 0.5

Deadline = Annotated[float, Field(gt=0, le=3600)]


class Newest(Generic[T]):
    """Construction waits for the first item. `source` raises SensorLost, and owns its device."""

    def __init__(self, source: Generator[T, None, None], deadline_s: float, silence: str) -> None:
        """`silence` is the message, naming the fix, for when nothing comes for `deadline_s`."""
        self._deadline_s = deadline_s
        self._silence = silence
        self._news = threading.Condition()
        self._item: T | None = None
        self._lost = ""
        self._due_s = time.monotonic() + deadline_s + FIRST_FRAME_S
        self._thread = threading.Thread(target=self._drain, args=[source], daemon=True)
        self._thread.start()
        with self._news:
            self._wait(deadline_s + FIRST_FRAME_S)

    def take(self, timeout_s: float) -> T | None:
        with self._news:
            self._wait(timeout_s)
            item, self._item = self._item, None
        return item

    def close(self) -> None:
        with self._news:
            self._lost = self._lost or "the sensor was closed"
        self._thread.join(CLOSE_WAIT_S)  # it may be stuck in native code

    def _wait(self, timeout_s: float) -> None:
        wait_s = min(timeout_s, self._due_s - time.monotonic())
        self._news.wait_for(lambda: self._item is not None or self._lost, wait_s)
        self._note_silence()
        if self._lost:
            raise SensorLost(self._lost)

    def _note_silence(self) -> None:
        if not self._lost and time.monotonic() >= self._due_s:
            self._lost = self._silence

    def _drain(self, source: Generator[T, None, None]) -> None:
        lost = self._silence
        try:
            with closing(source):
                for item in source:
                    with self._news:
                        # What follows a long gap has waited in some buffer, for who knows how long.
                        self._note_silence()
                        if self._lost:
                            return
                        self._item, self._due_s = item, time.monotonic() + self._deadline_s
                        self._news.notify_all()
        except SensorLost as error:
            lost = str(error)
        finally:
            with self._news:
                self._lost = self._lost or lost
                self._news.notify_all()
