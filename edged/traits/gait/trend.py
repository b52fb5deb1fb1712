"""The slow course of a measurement that jitters and sometimes fails."""

import numpy as np

from edged.vision.arrays import Array

_REWEIGHTINGS = 3


def trend(frames: Array, values: Array, reach: float, tolerance: Array | float) -> Array:
    """Local straight lines over about `reach` frames; values beyond `tolerance` hardly count."""
    offsets = (frames - frames[:, np.newaxis]) / reach
    nearness = np.exp(-0.5 * offsets**2)
    trust = np.ones(len(values))
    fitted = values
    for _ in range(_REWEIGHTINGS + 1):
        weights = nearness * trust
        weights /= weights.sum(axis=1, keepdims=True)
        centre = (weights * offsets).sum(axis=1)
        spread = offsets - centre[:, np.newaxis]
        slope = (weights * spread) @ values / ((weights * spread**2).sum(axis=1) + 1e-6)
        fitted = weights @ values - slope * centre
        trust = 1 / (1 + ((values - fitted) / tolerance) ** 2) ** 2
    return fitted
