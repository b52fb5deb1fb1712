"""Lays one face's shape on others by ICP, and scores the gaps that remain."""

import numpy as np

from edged.traits.depth_face import generic_face
from edged.traits.depth_face import parameters as params
from edged.traits.depth_face.default.shape import (
    CELLS,
    DIRECTIONS,
    HEIGHTS_MM,
    RADII,
    STORED,
    WEIGHTS,
)
from edged.traits.depth_face.icp import align
from edged.traits.depth_face.relief import COLUMN, HEIGHT, ROW, SURVEY_ROWS, survey
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_BLOCK_CELLS = 4

_X, _Y, _ = DIRECTIONS * RADII - generic_face.NOSE_TIP[:, np.newaxis]
RIGIDITY = 1 - (1 - params.MOUTH_WEIGHT) * np.exp(-0.5 * ((_X / 35) ** 2 + ((_Y - 35) / 22) ** 2))

# Neighbouring cells say much the same, so half of them are scored and an eighth aligned.
_ROWS, _COLUMNS = np.nonzero(STORED)
_SCORED = np.flatnonzero((_ROWS + _COLUMNS) % 2 == 0)
_ALIGNED = np.flatnonzero((_ROWS % 2 == 0) & ((_ROWS + _COLUMNS) % 4 == 0))
_PLACES = np.flatnonzero(STORED).astype(np.uint32)
_SIDE = CELLS // _BLOCK_CELLS + 2  # blocks, with an empty border
_BLOCKS = ((_ROWS // _BLOCK_CELLS + 1) * _SIDE + _COLUMNS // _BLOCK_CELLS + 1).astype(np.uint32)

# Costs are looked up by gap, as a logarithm would take longer than all the rest.
_COSTS_A_MM = np.float32(32)
_WIDEST_MM = np.float32(64)
_COSTS = np.log1p(
    ((np.arange(_WIDEST_MM * _COSTS_A_MM + 1) + 0.5) / _COSTS_A_MM / params.GAP_MM) ** 2
)
_HALF = np.float32(0.5)


@kernel
def overlay_scores(shape: Array, others: Array) -> Array:
    """Returns −log of the mean cost of a gap, for each row of `others`."""
    few, few_weights, _ = _seen_points(shape, _ALIGNED)
    many, own_weights, blocks = _seen_points(shape, _SCORED)
    found, weights = np.empty((SURVEY_ROWS, len(blocks)), np.float32), np.empty_like(own_weights)
    gaps_mm, scores = found[HEIGHT], np.empty(len(others))
    for other in range(len(others)):
        relief, trust = _maps(others[other])
        survey(relief, many, _pose(few, few_weights, relief), found)
        for at in range(len(blocks)):
            if np.isnan(gaps_mm[at]):
                gaps_mm[at] = weights[at] = 0
            else:
                weights[at] = own_weights[at] * _nearest(trust, found[ROW, at], found[COLUMN, at])
        scores[other] = -np.log(_mean_cost(gaps_mm, weights, blocks))
    return scores


@kernel
def aligned_heights(shape: Array, other: Array) -> tuple[Array, Array]:
    """Returns the other's heights and weights at each stored cell, in the shape's pose."""
    relief, trust = _maps(other)
    few, few_weights, _ = _seen_points(shape, _ALIGNED)
    heights_mm, weights = np.empty((2, len(shape)), np.float32)
    for at in range(len(shape)):
        heights_mm[at] = HEIGHTS_MM[shape[at]]
    found = np.empty((SURVEY_ROWS, len(shape)), np.float32)
    survey(relief, DIRECTIONS * (RADII + heights_mm), _pose(few, few_weights, relief), found)
    for at in range(len(shape)):
        if np.isnan(found[HEIGHT, at]):
            weights[at] = 0
        else:
            heights_mm[at] -= found[HEIGHT, at]
            weights[at] = _nearest(trust, found[ROW, at], found[COLUMN, at])
    return heights_mm, weights


@kernel
def _mean_cost(gaps_mm: Array, weights: Array, blocks: Array) -> float:
    broad_mm = _broad_gaps(gaps_mm, weights, blocks)
    total, cells = params.PRIOR_CELLS * params.PRIOR_COST, params.PRIOR_CELLS
    for at in range(len(blocks)):
        gap_mm = min(abs(gaps_mm[at] - broad_mm[blocks[at]]), _WIDEST_MM)
        total += weights[at] * _COSTS[np.uint32(gap_mm * _COSTS_A_MM)]
        cells += weights[at]
    return total / cells


@kernel
def _broad_gaps(gaps_mm: Array, weights: Array, blocks: Array) -> Array:
    """Returns, for each block, the millimetres of gap that are put down to broad swelling."""
    sums, shares, broad_mm = np.zeros((3, _SIDE**2), np.float32)
    for at in range(len(blocks)):
        sums[blocks[at]] += weights[at] * gaps_mm[at]
        shares[blocks[at]] += weights[at]
    for first in range(_SIDE**2 - 2 * _SIDE - 2):
        total = share = np.float32(0)
        for row in range(3):
            for column in range(3):
                total += sums[first + row * _SIDE + column]
                share += shares[first + row * _SIDE + column]
        broad_mm[first + _SIDE + 1] = params.BROAD_GAP_SHARE * total / (share + 1e-6)
    broad: Array = broad_mm
    return broad


@kernel
def _seen_points(shape: Array, cells: Array) -> tuple[Array, Array, Array]:
    """Returns the points, weights and blocks of those cells that were seen."""
    seen = cells[shape[cells] > 0]
    points, weights = np.empty((3, len(seen)), np.float32), np.empty(len(seen), np.float32)
    for at, cell in enumerate(seen):
        weights[at] = WEIGHTS[shape[cell]] * RIGIDITY[cell]
        for axis in range(3):
            points[axis, at] = DIRECTIONS[axis, cell] * (RADII[cell] + HEIGHTS_MM[shape[cell]])
    return points, weights, _BLOCKS[seen]


@kernel
def _maps(shape: Array) -> tuple[Array, Array]:
    """Returns the shape's relief map, and a map of its stored bytes for their weights."""
    relief, trust = np.full(CELLS**2, np.nan, np.float32), np.zeros(CELLS**2, np.uint8)
    for at in range(len(shape)):
        byte = shape[at]
        if byte:
            relief[_PLACES[at]], trust[_PLACES[at]] = RADII[at] + HEIGHTS_MM[byte], byte
    return relief.reshape(CELLS, CELLS), trust


@kernel
def _nearest(trust: Array, row: float, column: float) -> float:
    weight: float = WEIGHTS[
        trust[np.uint32(row + _HALF) * np.uint32(CELLS) + np.uint32(column + _HALF)]
    ]
    return weight


@kernel
def _pose(points: Array, weights: Array, relief: Array) -> Array:
    pose = np.eye(3, 4)
    align(points, weights, relief, pose, params.OVERLAY_STEPS_MM)
    return pose
