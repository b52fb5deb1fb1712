"""Compares two views patch by patch, under the best of many small changes of pose.

The patches move together, by a shift, a zoom and a tilt; each may then slip half a
cell further at a price, which absorbs a smile or what is left of a turn. Correlations are
averaged as signed squares, so that the parts which agree count for more than those which changed.
"""

import itertools
import math

import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.default.displacements import (
    ACROSS,
    DOWN,
    REACH_X,
    REACH_Y,
    Displaced,
    blended,
    products,
)
from edged.traits.thermal_face.default.field import CORNERS, ScaledViews
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_SHIFT_X, _SHIFT_Y = 2, 5  # half cells, either way
_MOST_CORRELATION = 0.999  # keeps the score of a repeated sample finite

_SHIFTS_ACROSS, _SHIFTS_DOWN = 2 * _SHIFT_X + 1, 2 * _SHIFT_Y + 1


def _warps() -> Array:
    """Returns each patch's displacement under the first shift, as (zoom and tilt, patch, 2)."""
    y, x = 2 * (CORNERS - CORNERS.mean(axis=0)).T
    warps = np.array(list(itertools.product(params.ZOOMS, params.WARP_TILTS)))
    zoom, tilt = warps.T[..., np.newaxis]
    moves = np.rint(np.dstack([x * zoom - y * tilt, y * zoom + x * tilt])).astype(int)
    spare = np.array([REACH_X - _SHIFT_X, REACH_Y - _SHIFT_Y])
    return np.asarray(moves.clip(-spare, spare) + spare)


_WARPS = _warps()
_SHIFTS = np.array(list(np.ndindex(_SHIFTS_ACROSS, _SHIFTS_DOWN)))
_STEPS = (_WARPS[:, np.newaxis] + _SHIFTS[:, np.newaxis]).reshape(-1, len(CORNERS), 2)
# This holds, by (pose, patch), which of all the patches' displacements is taken.
_POSES = (np.arange(len(CORNERS)) * ACROSS * DOWN + _STEPS @ [DOWN, 1]).astype(np.uint16)


def correlations(moving: Displaced, fixed: ScaledViews) -> Array:
    """Returns the root mean square correlation of the patches that both show, as (pose, view)."""
    return _correlations(moving, fixed.vectors, fixed.lengths)


def similarity(by_pose: Array) -> Array:
    """Returns Fisher's transform of the best correlation, which is bell-shaped for impostors."""
    return np.asarray(np.arctanh(by_pose.max(axis=0).clip(-_MOST_CORRELATION, _MOST_CORRELATION)))


def in_best_poses(moving: Displaced, by_pose: Array) -> Array:
    """Returns the patches, blended over the poses that suit the views in `by_pose` best."""
    return blended(moving, _shares(by_pose).reshape(moving.scales.shape))


@kernel
def _shares(by_pose: Array) -> Array:
    """Returns the weight of each patch's every displacement in the blend of poses."""
    poses, views = by_pose.shape
    suits, best = np.zeros(poses, np.float32), -np.inf
    for pose in range(poses):
        for view in range(views):
            suits[pose] += by_pose[pose, view] / views
        best = max(best, suits[pose])
    shares = np.zeros(len(CORNERS) * ACROSS * DOWN, np.float32)
    for pose in range(poses):
        shortfall = (best - suits[pose]) / params.POSE_BLEND
        if shortfall < params.MOST_POSE_BLENDS:
            weight = math.exp(-shortfall)
            for patch in range(len(CORNERS)):
                shares[_POSES[pose, patch]] += weight
    return shares


@kernel
def _correlations(moving: Displaced, vectors: Array, lengths: Array) -> Array:
    views = vectors.shape[1]
    matches = np.empty((ACROSS, DOWN * views), np.float32)
    slipped = np.empty_like(matches)
    sums = np.zeros((len(_WARPS), _SHIFTS_ACROSS, _SHIFTS_DOWN * views), np.float32)
    for patch in range(len(CORNERS)):
        products(moving, patch, vectors[patch], matches)
        squares = matches.reshape(-1)
        for i in range(len(squares)):
            squares[i] *= abs(squares[i])
        _slip(squares, DOWN * views, slipped.reshape(-1))
        for across in range(ACROSS):
            _slip(slipped[across], views, matches[across])
        for warp in range(len(_WARPS)):
            left, top = _WARPS[warp, patch, 0], np.uint64(_WARPS[warp, patch, 1] * views)
            for across in range(_SHIFTS_ACROSS):
                for i in range(sums.shape[2]):
                    sums[warp, across, i] += matches[left + across, top + np.uint64(i)]
    own_lengths, posed = moving.lengths.reshape(-1), np.empty(_POSES.shape, np.float32)
    for pose in range(len(_POSES)):
        for patch in range(len(CORNERS)):
            posed[pose, patch] = own_lengths[_POSES[pose, patch]] ** 2
    shown, means = np.dot(posed, lengths * lengths).reshape(-1), sums.reshape(-1)
    for i in range(len(means)):
        # Without the one, a pose that leaves few patches in common could match by chance.
        means[i] = np.sqrt(_greater(means[i], np.float32(0)) / (shown[i] + np.float32(1)))
    return means.reshape(-1, views)


@kernel
def _slip(values: Array, stride: int, into: Array) -> None:
    """Gives each place the value `stride` before or after it, less a cost, if that is better."""
    last = len(values) - stride
    own, after, inner = values[stride:], values[2 * stride :], into[stride:]
    for i in range(len(after)):
        inner[i] = _greater(own[i], _greater(values[i], after[i]) - params.SLIP_COST)
    final, before, end = values[last:], values[last - stride :], into[last:]
    for i in range(stride):
        into[i] = _greater(values[i], own[i] - params.SLIP_COST)
    for i in range(stride):
        end[i] = _greater(final[i], before[i] - params.SLIP_COST)


@kernel
def _greater(one: np.float32, other: np.float32) -> np.float32:
    """Returns the greater value in one vector instruction, as `max` looks for NaN."""
    return one if one > other else other
