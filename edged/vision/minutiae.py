"""The points at which the lines of a skeleton end, fork or cross."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from edged.vision.arrays import Array, unit_length
from edged.vision.thinning import BIFURCATION, CROSSING, ENDING, branch_ends, crossing_numbers


@dataclass(frozen=True)
class Minutiae:
    """Angles are radians from the x axis towards the y axis, so clockwise on a screen."""

    xy: Array  # (n, 2) float32
    kinds: Array  # crossing numbers: ENDING, BIFURCATION or CROSSING
    branches: Array  # (n, 4): the angle of each line that leaves the point, then NaN
    # Along an ending's line, and between a fork's two closest lines, so that the angle stays
    # when a faint fork is seen as an ending. At a crossing it is one of two opposite angles.
    angles: Array

    def __len__(self) -> int:
        return len(self.xy)

    def select(self, chosen: Array) -> Self:
        """By a boolean mask or by indices."""
        parts = (self.xy, self.kinds, self.branches, self.angles)
        return type(self)(*(part[chosen] for part in parts))

    def inside(self, mask: Array) -> Self:
        x, y = self.xy.astype(int).T
        return self.select(mask[y, x] > 0)


def find_minutiae(
    skeleton: Array, track_px: int = 10, kinds: Collection[int] = (ENDING, BIFURCATION, CROSSING)
) -> Minutiae:
    """Angles come from following each line for `track_px` pixels."""
    numbers = crossing_numbers(skeleton)
    wanted = np.isin(np.arange(CROSSING + 1), list(kinds))
    y, x = np.divmod(np.flatnonzero(wanted.take(numbers)), skeleton.shape[1])
    xy = np.stack([x, y], axis=1).astype(np.float32)
    lines = unit_length(branch_ends(skeleton, xy, track_px) - xy[:, np.newaxis])
    return Minutiae(xy, numbers[y, x], _angle(lines), _angle(_heading(lines)))


def drop_close(minutiae: Minutiae, distance_px: float) -> Minutiae:
    """Without both points of each close pair: breaks, spurs and bridges make such pairs."""
    kept = np.ones(len(minutiae), bool)
    kept[KDTree(minutiae.xy).query_pairs(distance_px, output_type="ndarray")] = False
    return minutiae.select(kept)


def _heading(lines: Array) -> Array:
    first, second = np.triu_indices(CROSSING, 1)
    sums = lines[:, first] + lines[:, second]
    closest = np.nan_to_num(np.square(sums).sum(axis=2), nan=-1).argmax(axis=1)
    between = sums[np.arange(len(lines)), closest]
    return np.where(np.isnan(between), lines[:, 0], between)


def _angle(vectors: Array) -> Array:
    angles: Array = np.arctan2(vectors[..., 1], vectors[..., 0]).astype(np.float32)
    return angles
