"""Orders the candidates. Whoever comes first still needs a calibrated score to get in."""

from collections.abc import Sequence

import numpy as np

from edged.recognition.evidence import Probe
from edged.vision.arrays import Array

_RIVAL_FROM = 2.0  # the deviate from which one candidate starts to count against the others


def by_lead(fused: Array) -> Array:
    """Each deviate, less that of a rival who explains the visit too."""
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
