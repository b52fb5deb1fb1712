"""Lays one face's shape on others by ICP, and scores the gaps that remain."""

import numpy as np

from edged.traits.contract import Arrays, Template
from edged.traits.depth_face import generic_face
from edged.traits.depth_face.shape import FULL_WEIGHT, HEIGHT_STEP_MM, STORED
from edged.vision.arrays import Array
from edged.vision.icp import align, apply
from edged.vision.jit import kernel
from edged.vision.relief import beneath, nearest_cell

_STEPS_MM = np.array([8.0, 4, 3, 3])  # the tolerance of each ICP step
_GAP_MM = 1.5  # about the sensor's noise; the cost of a wider gap grows only as its logarithm
# Every overlay starts with this many cells at a stranger's cost, so a small one proves nothing.
_DOUBT_CELLS = 6.0
_DOUBT_COST = 1.6
_MOUTH_WEIGHT = 0.15  # smiles and speech move it

_RADII = generic_face.RELIEF[STORED]
_DIRECTIONS = generic_face.DIRECTIONS[STORED]
_CELLS = np.flatnonzero(STORED)
_ROWS, _COLUMNS = np.nonzero(STORED)
_X, _Y, _ = generic_face.FROM_NOSE[STORED].T
STEADINESS = 1 - (1 - _MOUTH_WEIGHT) * np.exp(-0.5 * ((_X / 35) ** 2 + ((_Y - 35) / 22) ** 2))
_SCORED = (_ROWS % 2 == 0) & (_COLUMNS % 2 == 0)
_ALIGNED = (_ROWS % 4 == 0) & (_COLUMNS % 4 == 0)


def points_of(shape: Template, chosen: Array | bool = True) -> tuple[Array, Array]:
    """The chosen cells that were seen, as points, and their positions in the stored order."""
    seen = np.flatnonzero((shape["weights"] > 0) & chosen)
    radii = _RADII[seen] + shape["heights"][seen] * np.float32(HEIGHT_STEP_MM)
    return _DIRECTIONS[seen] * radii[:, np.newaxis], seen


def overlay(shape: Template, others: Arrays) -> tuple[Array, Array]:
    """For each of the stacked others, −log of the mean cost of a gap, and the pose found."""
    weights = shape["weights"] * STEADINESS / FULL_WEIGHT
    few, few_at = points_of(shape, _ALIGNED)
    many, many_at = points_of(shape, _SCORED)
    poses = np.tile(np.eye(3, 4), (len(others["heights"]), 1, 1))
    costs = _costs(
        few, weights[few_at], many, weights[many_at], others["heights"], others["weights"], poses
    )
    return -np.log(costs), poses


@kernel
def _costs(
    few: Array,
    few_weights: Array,
    many: Array,
    many_weights: Array,
    heights: Array,
    weights: Array,
    poses: Array,
) -> Array:
    relief = np.full(STORED.shape, np.nan, np.float32)
    trust = np.zeros(STORED.shape, np.uint8)
    flat_relief, flat_trust = relief.reshape(-1), trust.reshape(-1)
    costs = np.empty(len(poses))
    for other in range(len(poses)):
        for at in range(len(_CELLS)):
            radius = _RADII[at] + heights[other, at] * HEIGHT_STEP_MM
            flat_relief[_CELLS[at]] = radius if weights[other, at] else np.nan
            flat_trust[_CELLS[at]] = weights[other, at]
        pose = poses[other]
        align(few, few_weights, relief, pose, _STEPS_MM)
        total, cells = _DOUBT_CELLS * _DOUBT_COST, _DOUBT_CELLS
        for at in range(len(many)):
            x, y, z = apply(pose, many[at, 0], many[at, 1], many[at, 2])
            gap = beneath(relief, x, y, z)[0]
            if not np.isnan(gap):
                weight = many_weights[at] * trust[nearest_cell(len(trust), x, y, z)] / FULL_WEIGHT
                total += weight * np.log(np.float32(1 + (gap / _GAP_MM) ** 2))
                cells += weight
        costs[other] = total / cells
    return costs
