"""Groups the sensors' samples into visits, by capture time.

A sample joins one visit only. Where it could as well be another person's, the visit is marked
doubtful, and is rejected whole.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sensors.frame import Frame

# A sample captured in time may still be settling or decoding when the visit's time is up.
TRANSIT_S = 0.5
# A sample is clearly one visit's when it is this many times nearer to it than to the other.
CLEARLY_NEARER = 3


@dataclass(frozen=True)
class Visit:
    """Holds whole samples that were captured at about one time, and are taken for one person's."""

    frames: dict[str, Frame]  # by sensor
    doubtful: bool = False

    @property
    def first_s(self) -> float:
        return min(frame.captured_s for frame in self.frames.values())

    @property
    def last_s(self) -> float:
        return max(frame.captured_s for frame in self.frames.values())


class Visits:
    def __init__(self, visit_seconds: float) -> None:
        self._span_s = visit_seconds
        self._open: Visit | None = None
        self._previous: Visit | None = None

    @property
    def deadline_s(self) -> float | None:
        """Returns when `poll` will close the open visit at the latest."""
        return None if self._open is None else self._open.first_s + self._span_s + TRANSIT_S

    def add(self, sensor: str, frame: Frame) -> list[Visit]:
        """Adds a sample, and returns the visits that it ends."""
        ended = []
        if self._open and frame.captured_s > self._open.first_s + self._span_s:
            ended.append(self._close(self._open))
        alone = Visit({sensor: frame})
        if self._belongs_to_previous(sensor, frame):
            return [*ended, replace(alone, doubtful=True)]
        if self._open is None:
            self._open = alone
        elif frame.captured_s < self._open.last_s - self._span_s:
            ended.append(replace(alone, doubtful=True))
        else:
            doubtful = self._open.doubtful or sensor in self._open.frames
            self._open = Visit(alone.frames | self._open.frames, doubtful)
        return ended

    def poll(self, now_s: float, working: Collection[str]) -> list[Visit]:
        """Closes the open visit once every working sensor has been heard, or its time is up."""
        if self._open is None or self.deadline_s is None:
            return []
        # A doubtful visit stays open to take in the rest of its people's samples.
        complete = set(working) <= self._open.frames.keys() and not self._open.doubtful
        return [self._close(self._open)] if complete or now_s >= self.deadline_s else []

    def take(self) -> Visit | None:
        """Hands the open visit to whoever has seen its person arrive."""
        taken, self._open = self._open, None
        return taken

    def _close(self, visit: Visit) -> Visit:
        if self._begins_with_late_sample(visit):
            visit = replace(visit, doubtful=True)
        self._open, self._previous = None, visit
        return visit

    def _belongs_to_previous(self, sensor: str, frame: Frame) -> bool:
        """Returns whether the sample was captured during a visit that was decided without it."""
        previous = self._previous
        if previous is None or (sensor in previous.frames and not previous.doubtful):
            return False
        return frame.captured_s <= previous.first_s + self._span_s

    def _begins_with_late_sample(self, visit: Visit) -> bool:
        """Returns whether the first sample may be one that the visit before was still missing."""
        if self._previous is None or len(visit.frames) < 2:
            return False
        (first_s, sensor), (second_s, _), *_ = sorted(
            (frame.captured_s, sensor) for sensor, frame in visit.frames.items()
        )
        since_previous_s = first_s - self._previous.last_s
        return (
            sensor not in self._previous.frames
            and since_previous_s < 2 * self._span_s
            and since_previous_s < CLEARLY_NEARER * (second_s - first_s)
        )
