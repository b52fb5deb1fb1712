"""The upper tail of strangers' scores, measured where there are pairs and extended beyond."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from edged.vision.arrays import Array

_LEAST_BEYOND = 3  # scores above the highest quantile that is believed
_LEVELS = 8
_SHAPE_SHOWS_AT = 2.0  # a deviate; it takes about 130 scores to reach it
_LEAST_FLATTENED = 0.75  # of the slope from the median
_LEAST_SLOPE = 1e-9  # for scores that are all equal


@dataclass(frozen=True)
class Tail:
    """A stranger exceeds origin + slope·z + bend·z² as often as a normal deviate exceeds z.

    No bend is a Gaussian tail. Any bend makes it exponential in the end, as the tail of
    −log distance is. It is never negative, so no score is ever thought impossible.
    """

    origin: float
    slope: float
    bend: float

    @classmethod
    def fit(cls, scores: Array) -> Self:
        highest = -special.ndtri(min(_LEAST_BEYOND / len(scores), special.ndtr(-1)))
        deviates = np.linspace(1, highest, _LEVELS)
        quantiles = np.quantile(scores, special.ndtr(deviates))
        return cls.through(float(np.median(scores)), deviates, quantiles)

    @classmethod
    def through(cls, median: float, deviates: Array, scores: Array) -> Self:
        """The nearest tail to these points, the first of which is at a deviate of 1."""
        rises, squares = scores - median, deviates**2
        straight = max(float(rises @ deviates / squares.sum()), _LEAST_SLOPE)
        if deviates[-1] < _SHAPE_SHOWS_AT:
            return cls(median, straight, 0)
        slope, bend = np.linalg.lstsq(np.column_stack([deviates, squares]), rises, rcond=None)[0]
        if bend > 0:
            slope = max(slope, rises[0] / 2, _LEAST_SLOPE)
            bend = (rises - slope * deviates) @ squares / (squares @ squares)
            return cls(median, float(slope), max(float(bend), 0))
        # The scores flatten out. That is followed as far as it was seen, then straight on.
        upper = slice(len(deviates) // 3, None)
        slope = np.polyfit(deviates[upper], scores[upper], 1)[0]
        slope = np.clip(slope, _LEAST_FLATTENED * straight, straight)
        return cls(float(np.mean((scores - slope * deviates)[upper])), float(slope), 0)

    @property
    def spread(self) -> float:
        return self.slope + self.bend

    def scores(self, deviates: Array | float) -> Array:
        """For deviates that are not negative."""
        return np.asarray(self.origin + self.slope * deviates + self.bend * deviates**2)

    def deviates(self, scores: Array) -> Array:
        rises = scores - self.origin
        root = np.sqrt(self.slope**2 + 4 * self.bend * np.maximum(rises, 0))
        return np.where(rises > 0, 2 * rises / (self.slope + root), rises / self.spread)

    def widened(self, factor: float) -> Self:
        return replace(self, slope=self.slope * factor, bend=self.bend * factor)

    def reaching(self, deviate: float, score: float) -> Self:
        """Bent further, if need be, so that the score is worth no more than the deviate."""
        shortfall = max(score - float(self.scores(deviate)), 0)
        return replace(self, bend=self.bend + shortfall / deviate**2)
