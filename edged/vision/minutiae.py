"""Finds the points at which the lines of a skeleton end, fork or cross."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from edged.vision.arrays import Array, unit_length
from edged.vision.thinning import BIFURCATION, CROSSING, ENDING, branch_ends, crossing_numbers


@dataclass(frozen=True)
class Minutiae:
    """Holds minutiae. Angles are radians from the x axis towards y, so clockwise on a screen."""

    xy: Array  # (n, 2) float32
    kinds: Array  # crossing numbers: ENDING, BIFURCATION or CROSSING
    # An angle lies along an ending's line or between a fork's two closest lines, so that it stays
    # when a faint fork is seen as an ending. At a crossing it is one of two opposite angles.
    angles: Array

    def __len__(self) -> int:
        return len(self.xy)

    def select(self, chosen: Array) -> Self:
        """Returns the minutiae that a boolean mask or an array of indices chooses."""
        return type(self)(self.xy[chosen], self.kinds[chosen], self.angles[chosen])

    def inside(self, mask: Array) -> Self:
        x, y = self.xy.astype(int).T
        return self.select(mask[y, x] > 0)


def find_minutiae(
    skeleton: Array, track_px: int = 10, kinds: Collection[int] = (ENDING, BIFURCATION, CROSSING)
) -> Minutiae:
    """Returns a skeleton's minutiae, with angles from following each line for `track_px`."""
    numbers = crossing_numbers(skeleton)
    wanted = np.isin(np.arange(CROSSING + 1), list(kinds))
    y, x = np.divmod(np.flatnonzero(wanted.take(numbers)), skeleton.shape[1])
    xy = np.stack([x, y], axis=1).astype(np.float32)
    lines = unit_length(branch_ends(skeleton, xy, track_px) - xy[:, np.newaxis])
    dx, dy = _heading(lines).T
    return Minutiae(xy, numbers[y, x], np.arctan2(dy, dx).astype(np.float32))


def drop_close(minutiae: Minutiae, distance_px: float) -> Minutiae:
    """Returns the minutiae without any close pair, as breaks, spurs and bridges make them."""
    kept = np.ones(len(minutiae), bool)
    kept[KDTree(minutiae.xy).query_pairs(distance_px, output_type="ndarray")] = False
    return minutiae.select(kept)


def _heading(lines: Array) -> Array:
    first, second = np.triu_indices(CROSSING, 1)
    sums = lines[:, first] + lines[:, second]
    closest = np.nan_to_num(np.square(sums).sum(axis=2), nan=-1).argmax(axis=1)
    between = sums[np.arange(len(lines)), closest]
    return np.where(np.isnan(between), lines[:, 0], between)
