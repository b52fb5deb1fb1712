"""Joins the z-scores of several probes in one, which is again standard normal for a stranger."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from edged.recognition.dependence import Correlations, correlation_matrix
from edged.recognition.probe import Probe
from edged.traits.contract import POOR_QUALITY
from edged.vision.arrays import Array

FULL_QUALITY = 2 * POOR_QUALITY  # from here up a sample has its full weight
_LEAST_WORTH = 0.1  # of the worst sample


@dataclass(frozen=True)
class Fusion:
    """A weighted sum over its own standard deviation. No weight depends on a score."""

    strengths: Array  # the z-score that a resident should reach with each probe
    correlations: Array

    @classmethod
    def of(cls, probes: Sequence[Probe], measured: Correlations) -> Self:
        genuine_median = np.array(
            [probe.index.calibration.norms.genuine_median for probe in probes]
        )
        quality = np.nan_to_num([probe.quality for probe in probes])
        worth = np.clip(quality / FULL_QUALITY, _LEAST_WORTH, 1)
        return cls(genuine_median * worth, correlation_matrix(probes, measured))

    def fused(self, z_scores: Array, among: Array | bool = True) -> Array:
        """A row a person and a column a probe, of which those `among` count. NaN is no evidence."""
        strengths = self.strengths * (~np.isnan(z_scores) & among)
        # Probes that repeat each other share one weight, most of it going to the strongest.
        shared = strengths**2 @ (self.correlations == 1)
        weights = strengths**3 / np.where(shared > 0, shared, 1)
        variance = ((weights @ self.correlations) * weights).sum(axis=1)
        total = (weights * np.nan_to_num(z_scores)).sum(axis=1)
        return np.asarray(total / np.sqrt(np.where(variance > 0, variance, 1)))


def score_of(z_score: float, chances: float) -> float:
    """A stranger with so many chances (people × looks) gets this far once in 10^score visits."""
    return max(0.0, float(-special.log_ndtr(-z_score) / np.log(10) - np.log10(chances)))


_RIVAL_FROM = 2.0  # the z-score from which one candidate starts to count against the others


def by_lead(fused: Array) -> Array:
    """Each z-score, less that of a rival who explains the visit too."""
    if len(fused) < 2:
        return fused
    second, first = np.partition(fused, -2)[-2:].tolist()
    rivals: Array = np.where(fused == first, second, first)
    return np.asarray(fused - np.logaddexp(0, rivals - _RIVAL_FROM))


def by_min_max(probes: Sequence[Probe], people: Sequence[str], rule: str) -> Array:
    """The papers' rules, on the range of raw scores that the site's own enrolments gave."""
    columns = []
    for probe in probes:
        lowest, highest = probe.index.calibration.lowest, probe.index.calibration.highest
        columns.append(np.nan_to_num((probe.scores(people) - lowest) / (highest - lowest)))
    return np.asarray(np.max(columns, axis=0) if rule == "min-max-max" else np.sum(columns, axis=0))
