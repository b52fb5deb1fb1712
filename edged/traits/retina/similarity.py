"""The paper's similarities of two patterns of M and N points, of which C are matched."""

import math
from collections.abc import Iterable
from typing import Literal

from edged.traits.retina import parameters as params

Similarity = Literal["min", "geometric-mean", "gamma"]


def similarity(matched: int, ours: int, theirs: int, kind: Similarity, gamma: float) -> float:
    """Returns one of the paper's similarities of two point patterns."""
    if kind == "min":
        return matched / min(ours, theirs)
    if kind == "geometric-mean":
        return matched / math.sqrt(ours * theirs)
    corrected = matched**gamma / math.sqrt(ours * theirs)
    # The paper prints the exponent without its minus sign, which would favour strangers.
    return 1 / (1 + math.exp(-params.SIGMOID_SLOPE * (corrected - 0.5)))


def confidence_band(genuine: Iterable[float], impostors: Iterable[float]) -> float:
    """The width of the range of thresholds that make no error; negative where there is none."""
    return min(genuine) - max(impostors)
