"""Models the upper tail of impostor scores: measured where there are pairs, extended beyond."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from edged.vision.arrays import Array

KNEE = 1.5  # the z-score at which the tail leaves the bulk
_LEAST_BEYOND = 3  # scores above the highest quantile that is believed
_LEVELS = 8
_SHAPE_SHOWS_AT = 2.3  # a z-score; it takes about 300 scores to reach it
_LEAST_FLATTENED = 0.7  # the slope of the tail, against that of the bulk
_LEAST_SPREAD = 1e-9  # for scores that are all equal


@dataclass(frozen=True)
class Tail:
    """Maps each z to the score that strangers exceed as often as a standard normal exceeds z.

    It rises from the median by `spread` a unit of z as far as the knee, and at u beyond the knee
    by a further slope·u + bend·u². No bend is a Gaussian tail. Any bend makes it exponential in
    the end, as the tail of −log distance is. It is never negative, so no score is impossible.
    """

    median: float
    spread: float
    slope: float
    bend: float

    @classmethod
    def fit(cls, scores: Array) -> Self:
        highest = -special.ndtri(min(_LEAST_BEYOND / len(scores), special.ndtr(-KNEE)))
        z_scores = np.linspace(KNEE, highest, _LEVELS)
        quantiles = np.quantile(scores, special.ndtr(z_scores))
        return cls.through(float(np.median(scores)), z_scores, quantiles)

    @classmethod
    def through(cls, median: float, z_scores: Array, scores: Array) -> Self:
        """Returns the tail that is nearest to these points, which start at the knee."""
        rises, beyond = scores - median, z_scores - KNEE
        if z_scores[-1] < _SHAPE_SHOWS_AT:
            spread = max(float(rises @ z_scores / (z_scores @ z_scores)), _LEAST_SPREAD)
            return cls(median, spread, spread, 0)
        # The few highest scores bend either way by chance, so the whole curve has a say too.
        whole = max(np.polyfit(z_scores, rises / z_scores, 1)[0], 0)
        bend = np.clip(np.polyfit(beyond, rises, 2)[0], whole / 2, whole)
        slope, knee = np.polyfit(beyond, rises - bend * beyond**2, 1)
        spread = max(float(knee) / KNEE, _LEAST_SPREAD)
        return cls(median, spread, max(float(slope), _LEAST_FLATTENED * spread), float(bend))

    def scores(self, z_scores: Array | float) -> Array:
        beyond = np.maximum(z_scores - KNEE, 0)
        bulk = self.median + self.spread * (z_scores - beyond)
        return np.asarray(bulk + self.slope * beyond + self.bend * beyond**2)

    def z_scores(self, scores: Array) -> Array:
        rises = scores - self.median
        beyond = np.maximum(rises - KNEE * self.spread, 0)
        root = np.sqrt(self.slope**2 + 4 * self.bend * beyond)
        return np.asarray(np.minimum(rises / self.spread, KNEE) + 2 * beyond / (self.slope + root))

    def widened(self, factor: float) -> Self:
        return type(self)(self.median, *(factor * e for e in (self.spread, self.slope, self.bend)))

    def reaching(self, z_score: float, score: float) -> Self:
        """Returns the tail, bent if need be so that the score is worth at most the z-score."""
        shortfall = max(score - float(self.scores(z_score)), 0)
        return replace(self, bend=self.bend + shortfall / (z_score - KNEE) ** 2)
