"""Stores rows of measures as their median, and each row's offsets from it in single bytes.

A row's step is a 127th of its largest offset. That is about a millimetre in a steady walk, which
is the least noise that the matcher assumes; rows that lie further out count for little.
"""

from collections.abc import Sequence

import numpy as np

from edged.traits.contract import Arrays
from edged.vision.arrays import Array

KINDS = ("windows", "poses")
_LEVELS = 127
_LEAST_STEP_M = 1e-5


def packed(kind: str, rows: Array) -> dict[str, Array]:
    middle = np.sort(rows, axis=0)[len(rows) // 2].astype(np.float16)
    offsets = rows - middle
    steps = np.maximum(abs(offsets).max(axis=1, keepdims=True) / _LEVELS, _LEAST_STEP_M)
    return {
        f"{kind}_middle": middle[np.newaxis],
        f"{kind}_step": steps.astype(np.float32),
        kind: np.rint(offsets / steps).astype(np.int8),
    }


def joined(samples: Sequence[Arrays]) -> Arrays:
    """Joins samples without unpacking them, since a fit holds a whole gallery's in memory."""
    arrays = {name: np.concatenate([each[name] for each in samples]) for name in samples[0]}
    counts = {f"{kind}_count": np.array([len(each[kind]) for each in samples]) for kind in KINDS}
    return arrays | counts


def sample_numbers(kind: str, person: Arrays) -> Array:
    """Returns which of the `joined` samples each row comes from."""
    counts = person[f"{kind}_count"]
    return np.arange(len(counts)).repeat(counts)


def unpacked(kind: str, person: Arrays) -> Array:
    """Returns the rows of `joined` samples in float32 metres, as (row, measure)."""
    middles = person[f"{kind}_middle"].astype(np.float32).repeat(person[f"{kind}_count"], axis=0)
    return np.asarray(middles + person[f"{kind}_step"] * person[kind])
