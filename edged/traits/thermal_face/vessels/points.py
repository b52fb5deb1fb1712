"""Thermal minutia points: the network's branchings, without the two kinds of fake."""

import numpy as np

from edged.vision.arrays import Array
from edged.vision.thinning import crossing_numbers

_CLOSE_PX = 3
_NEIGHBOURHOOD_PX = 10
# The paper says once that a gap under 90 is fake; its table and its reasoning say over 90.
_FAKE_GAP_LEVELS = 90


def branch_points(skeleton: Array) -> Array:
    """(x, y), row by row."""
    return np.argwhere(crossing_numbers(skeleton) > 2)[:, ::-1]


def merge_close(points: Array) -> Array:
    """The first of each huddle stays."""
    close = np.abs(points[:, np.newaxis] - points).max(axis=2) <= _CLOSE_PX
    kept = np.ones(len(points), bool)
    for at in range(len(points)):
        if kept[at]:
            kept[at + 1 :] &= ~close[at, at + 1 :]
    return np.asarray(points[kept])


def drop_occluded(points: Array, grey: Array) -> Array:
    """Without the points on an edge of glasses or hair, whose surroundings are of two warmths."""
    offsets = np.indices((2 * _NEIGHBOURHOOD_PX + 1,) * 2)
    down, across = offsets[:, np.hypot(*(offsets - _NEIGHBOURHOOD_PX)) <= _NEIGHBOURHOOD_PX]
    padded = np.pad(grey, _NEIGHBOURHOOD_PX, mode="edge")
    around = padded[points[:, 1:] + down, points[:, :1] + across]
    return np.asarray(points[two_means_gap(around) <= _FAKE_GAP_LEVELS])


def two_means_gap(rows: Array) -> Array:
    """For each row, the distance between the centres of its best split into two clusters."""
    sums = np.sort(rows).cumsum(axis=1, dtype=np.float64)
    below = np.arange(1, rows.shape[1])
    above = below[::-1]
    gaps = (sums[:, -1:] - sums[:, :-1]) / above - sums[:, :-1] / below
    return np.asarray(gaps[np.arange(len(rows)), (below * above * gaps**2).argmax(axis=1)])
