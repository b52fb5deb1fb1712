"""Stores windows as their median, and each one's offsets from it in single bytes.

A window's step is a 127th of its largest offset. That is under a millimetre in a steady walk,
well below the noise that the matcher assumes; windows that lie further out count for little.
"""

from collections.abc import Sequence

import numpy as np

from edged.traits.contract import Arrays
from edged.vision.arrays import Array

_LEVELS = 127
_LEAST_STEP_M = 1e-5


def packed_windows(rows: Array) -> Arrays:
    middle = np.sort(rows, axis=0)[len(rows) // 2].astype(np.float16)
    offsets = rows - middle
    steps = np.maximum(abs(offsets).max(axis=1, keepdims=True) / _LEVELS, _LEAST_STEP_M)
    levels = np.rint(offsets / steps).astype(np.int8)
    return {"middles": middle[np.newaxis], "steps": steps.astype(np.float32), "levels": levels}


def joined(samples: Sequence[Arrays]) -> Arrays:
    """Joins samples without unpacking them, since a fit holds a whole gallery's in memory."""
    arrays = {name: np.concatenate([each[name] for each in samples]) for name in samples[0]}
    return arrays | {"counts": np.array([len(each["levels"]) for each in samples])}


def windows_of(person: Arrays) -> Array:
    """Unpacks `joined` samples to float32 metres, as (window, measure)."""
    middles = person["middles"].astype(np.float32).repeat(person["counts"], axis=0)
    return np.asarray(middles + person["steps"] * person["levels"])
