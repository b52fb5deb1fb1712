"""Thermal minutia points: the network's branchings, without the two kinds of fake."""

import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.vision.arrays import Array
from edged.vision.thinning import crossing_numbers


def branch_points(skeleton: Array) -> Array:
    """Returns the x and y of each branching, row by row."""
    return np.argwhere(crossing_numbers(skeleton) > 2)[:, ::-1]


def merge_close(points: Array) -> Array:
    """Keeps the first point of each close cluster."""
    close = np.abs(points[:, np.newaxis] - points).max(axis=2) <= params.CLOSE_PX
    kept = np.ones(len(points), bool)
    for at in range(len(points)):
        if kept[at]:
            kept[at + 1 :] &= ~close[at, at + 1 :]
    return np.asarray(points[kept])


def drop_occluded(points: Array, grey: Array) -> Array:
    """Drops the points on an edge of glasses or hair, whose surroundings are of two warmths."""
    offsets = np.indices((2 * params.NEIGHBOURHOOD_PX + 1,) * 2)
    down, across = offsets[
        :, np.hypot(*(offsets - params.NEIGHBOURHOOD_PX)) <= params.NEIGHBOURHOOD_PX
    ]
    padded = np.pad(grey, params.NEIGHBOURHOOD_PX, mode="edge")
    around = padded[points[:, 1:] + down, points[:, :1] + across]
    return np.asarray(points[two_means_gap(around) <= params.FAKE_GAP_LEVELS])


def two_means_gap(rows: Array) -> Array:
    """Returns, for each row, the distance between the centres of its best two clusters."""
    sums = np.sort(rows).cumsum(axis=1, dtype=np.float64)
    below = np.arange(1, rows.shape[1])
    above = below[::-1]
    gaps = (sums[:, -1:] - sums[:, :-1]) / above - sums[:, :-1] / below
    return np.asarray(gaps[np.arange(len(rows)), (below * above * gaps**2).argmax(axis=1)])
