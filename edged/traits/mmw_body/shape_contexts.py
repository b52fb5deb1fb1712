"""Shape contexts (Belongie, Malik and Puzicha, 2002)."""

import numpy as np

from edged.vision.arrays import Array

_SECTORS = 12
# Shape contexts follow Belongie, Malik and Puzicha (2002). The edges between the five rings are in
# mean distances between points, and the outer ring has no end.
_RING_EDGES = np.array([1 / 8, 1 / 4, 1 / 2, 1], np.float32)
_BINS = _SECTORS * (len(_RING_EDGES) + 1)


def shape_contexts(contour: Array) -> Array:
    """Returns, for each point, the share of the others in each log-polar bin around it."""
    count = len(contour)
    dx, dy = (axis - axis[:, np.newaxis] for axis in contour.T)
    distances = np.hypot(dx, dy)
    rings = np.searchsorted(_RING_EDGES * distances.mean(), distances)
    sectors = np.floor(np.arctan2(dy, dx) * (_SECTORS / (2 * np.pi))).astype(np.int8) % _SECTORS
    bins = rings * _SECTORS + sectors + _BINS * np.arange(count)[:, np.newaxis]
    counts = np.bincount(bins.ravel(), minlength=count * _BINS).reshape(count, _BINS)
    counts[:, 0] -= 1  # the point itself
    return counts / (count - 1)
