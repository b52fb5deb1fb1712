"""Aligns two vessel trees roughly: parallel pieces of vessel vote for the shift between them.

Points are rows of x, y (from the centre of the field) and the vessel's unit direction.
"""

import numpy as np

from edged.traits.retina import parameters as params
from edged.traits.retina.field import SIZE_PX
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_SIDE = 2 * (SIZE_PX // params.VOTE_CELL_PX + 2)
_NO_SHIFT = _SIDE * (_SIDE // 2) + _SIDE // 2


@kernel
def _cell(x: float, y: float) -> int:
    return int(np.floor(y / params.VOTE_CELL_PX)) * _SIDE + int(np.floor(x / params.VOTE_CELL_PX))


@kernel
def _bins(points: Array) -> Array:
    angles = np.arctan2(points[:, 3], points[:, 2]) % np.pi
    bins: Array = (angles * (params.ANGLE_BINS / np.pi)).astype(np.int64) % params.ANGLE_BINS
    return bins


@kernel
def cells_by_direction(voters: Array) -> tuple[Array, Array]:
    """Returns the probe's cells, listed under each parallel direction, and the lists' starts."""
    bins = _bins(voters)
    cells = np.empty(len(voters) * (2 * params.PARALLEL_BINS + 1), np.uint32)
    starts = np.zeros(params.ANGLE_BINS + 1, np.uint32)
    count = 0
    for direction in range(params.ANGLE_BINS):
        for at in range(len(voters)):
            apart = (bins[at] - direction + params.PARALLEL_BINS) % params.ANGLE_BINS
            if apart <= 2 * params.PARALLEL_BINS:
                cells[count] = _NO_SHIFT + _cell(voters[at, 0], voters[at, 1])
                count += 1
        starts[direction + 1] = count
    return cells, starts


@kernel
def likely_poses(voters: Array, cells: Array, starts: Array) -> Array:
    """Returns each turn's best shift onto the probe: rows of turn, x, y and votes, best first."""
    bins = _bins(voters)
    poses = np.empty((2 * params.TURNS + 1, 4))
    votes = np.empty(_SIDE * _SIDE, np.uint16)
    for step in range(-params.TURNS, params.TURNS + 1):
        cos, sin = np.cos(step * params.TURN_STEP), np.sin(step * params.TURN_STEP)
        votes[:] = 0
        for at in range(len(voters)):
            x, y = voters[at, 0], voters[at, 1]
            own = _cell(cos * x - sin * y, sin * x + cos * y)
            direction = (bins[at] + step) % params.ANGLE_BINS
            for other in range(starts[direction], starts[direction + 1]):
                votes[np.uint32(cells[np.uint32(other)] - own)] += 1
        x, y, most = _peak(votes.reshape(_SIDE, _SIDE))
        poses[step + params.TURNS] = step * params.TURN_STEP, x, y, most
    ranked: Array = poses[np.argsort(-poses[:, 3])]
    return ranked


@kernel
def _peak(votes: Array) -> tuple[float, float, float]:
    """Returns the shift in pixels at the block of 2×2 cells with most votes, and their number."""
    reach = params.MOST_SHIFT_PX // params.VOTE_CELL_PX
    first = _SIDE // 2 - reach
    best = 0
    for row in range(2 * reach):
        upper, lower = votes[first + row, first:], votes[first + row + 1, first:]
        most = np.uint16(0)
        for at in range(2 * reach):
            most = max(most, np.uint16(upper[at] + upper[at + 1] + lower[at] + lower[at + 1]))
        if most > best >> 16:
            for at in range(2 * reach):
                if upper[at] + upper[at + 1] + lower[at] + lower[at + 1] == most:
                    best = int(most) << 16 | row << 8 | at
    x, y = (best & 255) - reach + 0.5, (best >> 8 & 255) - reach + 0.5
    return x * params.VOTE_CELL_PX, y * params.VOTE_CELL_PX, float(best >> 16)
