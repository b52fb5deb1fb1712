"""Plays recordings at their own pace, for trying a gate without its sensors."""

import itertools
import time
from collections.abc import Iterator
from typing import ClassVar

from pydantic import Field

from sensors.contract import Output, Sensor, SensorContext
from sensors.errors import BadRecording
from sensors.formats.read import read_recording
from sensors.frame import Frame
from sensors.recording import Medium, Recording
from sensors.settings import ConfigPath, Settings

_NEVER = Frame(float("inf"))


class ReplaySettings(Settings):
    paths: list[ConfigPath] = Field(min_length=1)
    every_seconds: float = Field(default=5, gt=0)  # a longer recording takes its own time
    frames_per_second: float = Field(default=30, gt=0)  # for recordings that hold no times
    loop: bool = False


class ReplaySensor(Sensor):
    settings: ClassVar = ReplaySettings
    gives = Output.SAMPLES

    def __init__(self, settings: ReplaySettings, context: SensorContext) -> None:
        for path in settings.paths:
            path.stat()
        self._frames = _timetable(settings, context, time.monotonic())
        self._next = next(self._frames, _NEVER)

    def read(self, timeout_s: float) -> Frame | None:
        wait_s = self._next.captured_s - time.monotonic()
        time.sleep(min(max(wait_s, 0), timeout_s))
        if wait_s > timeout_s:
            return None
        due, self._next = self._next, next(self._frames, _NEVER)
        return due


def _timetable(settings: ReplaySettings, context: SensorContext, clock_s: float) -> Iterator[Frame]:
    paths = itertools.cycle(settings.paths) if settings.loop else settings.paths
    # A restarted process must not open the door again for a visit that was decided.
    for path in itertools.islice(paths, context.delivered, None):
        try:
            recording = read_recording(path, context.medium or Medium.IMAGE)
        except BadRecording as error:
            clock_s += settings.every_seconds
            yield Frame(clock_s, problem=str(error))
        else:
            clock_s += max(settings.every_seconds, _seconds(recording, settings.frames_per_second))
            yield Frame(clock_s, recording)


def _seconds(recording: Recording, frames_per_second: float) -> float:
    if recording.times_s is None:
        return len(recording.frames) / frames_per_second
    return float(recording.times_s[-1])
