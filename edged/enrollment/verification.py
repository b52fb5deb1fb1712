"""Finds someone else's samples under a person's id, by verifying them against the stored ones.

A batch of one stranger's samples agrees with itself, so the burden of proof is on the new samples:
they are refused unless they reach a z-score that strangers hardly ever do.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edged.recognition.calibration.trials import entry_of
from edged.recognition.index import Index
from edged.recognition.probe import Probe
from edged.traits.contract import Features
from edged.vision.arrays import Array

# The z-score to reach: a weak visit of a resident, within these bounds. One stranger's sample in
# 330 reaches the lower at most, and one in 30,000 the upper; tests/benchmarks/enrolment.py.
_LEAST_BAR, _MOST_BAR = 2.75, 4.0
_LEAST_BAR_OF_ONE = 2.4  # against a single stored sample, so that people can add one at a time
_VOUCHED_FOR = 0.75  # taken off the bar for one sample of a batch that reaches it on average


def unverified(
    index: Index, person: str, stored: Sequence[Features], new: Sequence[Features]
) -> list[int]:
    """Returns the positions of the new samples that are not shown to be this person's."""
    least = _LEAST_BAR if len(stored) > 1 else _LEAST_BAR_OF_ONE
    bar = np.clip(index.calibration.norms.genuine_p02, least, _MOST_BAR)
    z_scores = _z_scores(index, person, new)
    weak = np.flatnonzero(z_scores < bar).tolist()
    if not weak or z_scores.mean() < bar:
        return weak
    # The verified samples may be of the same day as the weak ones, and so nearer to them.
    verified = [each for at, each in enumerate(new) if at not in weak]
    entry = entry_of(index.configured.method, index.model, [*stored, *verified])
    widened = replace(index, held={**index.held, person: entry})
    again = _z_scores(widened, person, [new[at] for at in weak])
    return [at for at, z_score in zip(weak, again, strict=True) if z_score < bar - _VOUCHED_FOR]


def _z_scores(index: Index, person: str, samples: Sequence[Features]) -> Array:
    z_scores = np.concatenate([Probe(index, each).z_scores([person]) for each in samples])
    return np.asarray(np.nan_to_num(z_scores))  # no entry is no evidence
