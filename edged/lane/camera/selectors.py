"""Selects which of one person's frames are worth offering, for each kind of trait."""

from typing import Protocol

import cv2
import numpy as np

from edged.lane.camera.presence import Foreground
from edged.lane.sighting import Offer
from edged.lane.track import Clip
from edged.records.trait import Trait
from edged.vision.arrays import Array, to_grey
from sensors.recording import Recording

_STILL_S = 0.2  # before the first offer; a cut is noticed sooner than this
_OFFER_EVERY_S = 0.5
_FOCUS_PX = 128  # the side of the middle patch on which focus is judged
_WALK_ROWS = 240
_PRESSURE_GROWTH = 1.02  # of the summed peaks: the foot is still rolling


class SampleSelector(Protocol):
    def add(self, now_s: float, image: Array, foreground: Foreground) -> list[Offer]: ...

    def end(self, now_s: float) -> list[Offer]:
        """Returns the last offers, once the person has gone."""


class BestStill:
    """Selects the steadiest and sharpest frame of each half second."""

    def __init__(self, trait: Trait, began_s: float) -> None:
        self._trait = trait
        self._offered_s = began_s
        self._has_offered = False
        self._best: tuple[tuple[bool, float], float, Array] | None = None

    def add(self, now_s: float, image: Array, foreground: Foreground) -> list[Offer]:
        is_still = foreground.still_s >= _STILL_S
        merit = (is_still, _focus(image) * float(np.count_nonzero(foreground.contrast)))
        if self._best is None or merit >= self._best[0]:
            self._best = (merit, now_s, image)
        is_due = now_s - self._offered_s >= _OFFER_EVERY_S
        if not (is_due or (is_still and not self._has_offered)):
            return []
        _, best_s, best = self._best
        self._best, self._offered_s, self._has_offered = None, now_s, True
        return [Offer(self._trait, best_s, Recording(best[np.newaxis]))]

    def end(self, now_s: float) -> list[Offer]:
        return []


class PeakPressure:
    """Offers the greatest pressure at each cell, once the step has stopped adding to it."""

    def __init__(self, began_s: float) -> None:
        self._began_s = self._grew_s = began_s
        self._peaks: Array | None = None
        self._load = 0.0
        self._is_offered = False

    def add(self, now_s: float, image: Array, foreground: Foreground) -> list[Offer]:
        is_first = self._peaks is None or self._peaks.shape != image.shape
        self._peaks = image if self._peaks is None or is_first else np.fmax(self._peaks, image)
        load = float(np.nansum(self._peaks - np.nanmin(self._peaks), dtype=np.float64))
        if load > _PRESSURE_GROWTH * self._load:
            self._load, self._grew_s, self._is_offered = load, now_s, False
        return self.end(now_s) if now_s - self._grew_s >= _STILL_S else []

    def end(self, now_s: float) -> list[Offer]:
        if self._is_offered or self._peaks is None:
            return []
        self._is_offered = True
        return [Offer(Trait.FOOT_PRESSURE, self._began_s, Recording(self._peaks[np.newaxis]))]


class WalkVideo:
    """Collects the frames in which someone moves. The gait methods find the walker in them."""

    def __init__(self, empty: tuple[float, Array] | None) -> None:
        """Starts with the empty lane, without which a walk towards the camera cannot be found."""
        self._clip = Clip(Trait.GAIT)
        if empty:
            self._clip.add(empty[0], _small(empty[1]))

    def add(self, now_s: float, image: Array, foreground: Foreground) -> list[Offer]:
        if foreground.still_s < _OFFER_EVERY_S and self._clip.wants(now_s):
            self._clip.add(now_s, _small(image))
        return self._clip.offers(now_s)

    def end(self, now_s: float) -> list[Offer]:
        return self._clip.offers(now_s, is_over=True)


def _focus(image: Array) -> float:
    top, left = (max(0, (side - _FOCUS_PX) // 2) for side in image.shape[:2])
    patch = np.nan_to_num(to_grey(image[top : top + _FOCUS_PX, left : left + _FOCUS_PX]))
    return float(np.abs(cv2.Laplacian(cv2.blur(patch, (3, 3)), cv2.CV_32F)).mean())


def _small(image: Array) -> Array:
    """Returns the frame grey and shrunk, so that four seconds take about 12 MB."""
    image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
    if len(image) <= _WALK_ROWS:
        return image
    size = (max(1, round(image.shape[1] * _WALK_ROWS / len(image))), _WALK_ROWS)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)
