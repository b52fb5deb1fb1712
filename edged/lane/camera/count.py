"""How many people stand side by side in a camera's picture."""

import numpy as np

from edged.vision.arrays import Array
from edged.vision.regions import otsu_mask

_TALL = 0.55  # of the tallest column: a trunk or a head, and not an arm
_LEAST_BULK = 0.4  # of the bulkiest person
_APART = 0.3  # of their height; the two halves of one body lie nearer together
_FULLEST = 0.5  # of the picture; beyond it the figure cannot be told from its ground


def people_abreast(contrast: Array, aspect: float) -> int:
    """`aspect` is the width of a pixel over its height."""
    mask = otsu_mask(contrast)
    if not 0 < mask.mean() < _FULLEST:
        return 1
    heights = mask.sum(axis=0)
    edges = np.flatnonzero(np.diff(heights >= _TALL * heights.max(), prepend=False, append=False))
    runs = edges.reshape(-1, 2)
    bulks = np.array([heights[left:right].sum() for left, right in runs])
    middles = runs[bulks >= _LEAST_BULK * bulks.max()].mean(axis=1) * aspect
    return 1 + int((np.diff(middles) > _APART * mask.any(axis=1).sum()).sum())
