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
_LEAST_QUALITY_WEIGHT = 0.1  # of the worst sample
_RIVAL_FROM = 2.0  # the z-score from which one candidate starts to count against the others


@dataclass(frozen=True)
class Fusion:
    """Sums z-scores by weight, over the sum's standard deviation. No weight depends on a score."""

    strengths: Array  # the z-score that a resident should reach with each probe
    correlations: Array

    @classmethod
    def of(cls, probes: Sequence[Probe], measured: Correlations) -> Self:
        """Returns the fusion that weighs each probe by its method's strength and its quality."""
        medians = np.array([probe.index.calibration.norms.genuine_median for probe in probes])
        quality = np.nan_to_num([probe.quality for probe in probes])
        quality_weight = np.clip(quality / FULL_QUALITY, _LEAST_QUALITY_WEIGHT, 1)
        return cls(medians * quality_weight, correlation_matrix(probes, measured))

    def fused(self, z_scores: Array, among: Array | bool = True) -> Array:
        """Returns each person's fused z-score, from a row a person and a column a probe.

        Only the probes `among` count. NaN is no evidence.
        """
        strengths = self.strengths * (~np.isnan(z_scores) & among)
        # Probes that repeat each other share one weight, most of it going to the strongest.
        shared = strengths**2 @ (self.correlations == 1)
        weights = strengths**3 / np.where(shared > 0, shared, 1)
        variance = ((weights @ self.correlations) * weights).sum(axis=1)
        total = (weights * np.nan_to_num(z_scores)).sum(axis=1)
        return np.asarray(total / np.sqrt(np.where(variance > 0, variance, 1)))


def score_of(z_score: float, chances: float) -> float:
    """Returns the score s that a stranger with this z-score reaches once in 10^s visits.

    `chances` is the number of people times the number of looks.
    """
    return max(0.0, float(-special.log_ndtr(-z_score) / np.log(10) - np.log10(chances)))


def less_rivals(fused: Array) -> Array:
    """Returns each z-score, less that of a rival who explains the visit too."""
    if len(fused) < 2:
        return fused
    second, first = np.partition(fused, -2)[-2:].tolist()
    rivals: Array = np.where(fused == first, second, first)
    return np.asarray(fused - np.logaddexp(0, rivals - _RIVAL_FROM))


def by_min_max(probes: Sequence[Probe], people: Sequence[str], rule: str) -> Array:
    """Returns each person's min-max fused score, on the raw range that the enrolments gave."""
    columns = []
    for probe in probes:
        lowest, highest = probe.index.calibration.lowest, probe.index.calibration.highest
        columns.append(np.nan_to_num((probe.scores(people) - lowest) / (highest - lowest)))
    return np.asarray(np.max(columns, axis=0) if rule == "min-max-max" else np.sum(columns, axis=0))
