"""Takes out of a probe's scores what it scores against everybody.

A blurred probe, or one from another sensor, is far from all; a bland one is near to all. Only the
level is corrected. Dividing by the cohort's spread as well admitted fewer residents at the same
stranger rate on nearly every set of recordings.
"""

import numpy as np

from edged.vision.arrays import Array

COHORT = 32  # people
_PRIOR_PEOPLE = 2  # what the usual level weighs against the cohort's
_MOST_LIFT = 3.0  # spreads; input unlike anything enrolled must stay far from everyone


def cohort_normalised(scores: Array, cohort: Array, impostor_mean: float, spread: float) -> Array:
    """The last axis is people. The cohort's best is left out, since it may be the visitor."""
    others = cohort.shape[-1] - 1
    if others < 1:
        return scores
    total = cohort.sum(axis=-1, keepdims=True) - cohort.max(axis=-1, keepdims=True)
    lift = (others * impostor_mean - total) / (others + _PRIOR_PEOPLE)
    return np.asarray(scores + np.minimum(lift, _MOST_LIFT * spread))
