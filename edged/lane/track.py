"""Follows one person at one sensor: for how long they have been seen, and their last movement."""

from collections import deque

import numpy as np

from edged.lane.sighting import Offer
from edged.records.trait import Trait
from edged.vision.arrays import Array
from sensors.recording import Recording

CROWD_S = 0.3  # a second person seen for less is a tracker's phantom or a flash of noise
_LONGEST_S = 4.0  # four strides
_SHORTEST_S = 0.5
_FIRST_OFFER_S = {Trait.SKELETON: 1.5, Trait.GAIT: 2.0}
_OFFER_EVERY_S = 1.0
_SPACING_S = 0.02  # so up to 30 frames a second; gait loses much at half of that


class Track:
    def __init__(self, dropout_s: float) -> None:
        """Takes someone who vanishes for up to `dropout_s` to be the same person still."""
        self.began_s: float | None = None
        self._dropout_s = dropout_s
        self._empty_s: float | None = None
        self._crowded_s: float | None = None

    def note(self, now_s: float, people: int, is_another: bool) -> bool:
        """Returns whether a new track begins. Whoever remains of a crowd may be any of them."""
        if not people:
            self._empty_s = now_s if self._empty_s is None else self._empty_s
            if now_s - self._empty_s >= self._dropout_s:
                self.began_s = self._crowded_s = None
            return False
        was_crowd = self._crowded_s is not None and now_s - self._crowded_s >= CROWD_S
        is_new = self.began_s is None or (people == 1 and (is_another or was_crowd))
        if is_new:
            self.began_s = now_s
        if people == 1 or self._crowded_s is None:
            self._crowded_s = now_s if people > 1 else None
        self._empty_s = None
        return is_new


class Clip:
    """Keeps the last few seconds of one person's movement, as a sample of gait or skeleton."""

    def __init__(self, trait: Trait) -> None:
        self._trait = trait
        self._frames: deque[tuple[float, Array]] = deque()
        self._offered_s = float("-inf")

    def wants(self, now_s: float) -> bool:
        return not self._frames or now_s - self._frames[-1][0] > _SPACING_S

    def add(self, now_s: float, frame: Array) -> None:
        if self._frames and self._frames[-1][1].shape != frame.shape:
            self._frames.clear()
        self._frames.append((now_s, frame))
        while now_s - self._frames[0][0] > _LONGEST_S:
            self._frames.popleft()

    def offers(self, now_s: float, is_over: bool = False) -> list[Offer]:
        """Returns the clip so far once in a while, and once more when the person has gone."""
        if not self._frames:
            return []
        first_s, last_s = self._frames[0][0], self._frames[-1][0]
        is_long_enough = now_s - first_s >= _FIRST_OFFER_S[self._trait]
        is_due = is_long_enough and now_s - self._offered_s >= _OFFER_EVERY_S
        if not (is_due or is_over) or last_s <= self._offered_s or last_s - first_s < _SHORTEST_S:
            return []
        self._offered_s = now_s
        times_s, frames = zip(*self._frames, strict=True)
        recording = Recording(np.stack(frames), np.array(times_s) - first_s)
        return [Offer(self._trait, first_s, recording)]
