"""Fits the slow course of a measurement that jitters and sometimes fails."""

import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel

_REWEIGHTINGS = 3
_FARTHEST = 6.0  # reaches; a frame further off would weigh nothing


def trend(frames: Array, values: Array, reach: float, tolerance: Array | float) -> Array:
    """Fits local lines over about `reach` frames; values beyond `tolerance` hardly count."""
    tolerances = np.broadcast_to(tolerance, len(values)).astype(np.float64)
    return _trend(frames.astype(np.int64), values.astype(np.float64), reach, tolerances)


@kernel
def _trend(frames: Array, values: Array, reach: float, tolerances: Array) -> Array:
    span = int(_FARTHEST * reach)
    nearness = np.exp(-0.5 * (np.arange(span + 1) / reach) ** 2)
    trust, fitted = np.ones(len(values)), np.empty(len(values))
    for _ in range(_REWEIGHTINGS + 1):
        for at in range(len(values)):
            total = xs = ys = squares = products = 0.0
            for other in range(max(at - span, 0), min(at + span + 1, len(values))):
                apart = frames[other] - frames[at]
                if abs(apart) <= span:
                    weight, x = nearness[abs(apart)] * trust[other], apart / reach
                    total += weight
                    xs += weight * x
                    ys += weight * values[other]
                    squares += weight * x * x
                    products += weight * x * values[other]
            centre, mean = xs / total, ys / total
            slope = (products / total - centre * mean) / (squares / total - centre**2 + 1e-6)
            fitted[at] = mean - slope * centre
        trust = 1 / (1 + ((values - fitted) / tolerances) ** 2) ** 2
    return fitted
