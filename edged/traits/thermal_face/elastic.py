"""Compares two fields patch by patch, under the best of many small changes of pose.

The patches move together, by a shift, a zoom and a tilt; each may then stray half a
cell further at a price, which absorbs a smile or what is left of a turn.
"""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.thermal_face.field import CELLS, LEVELS
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_PATCH_CELLS = 4
_REACH_X, _REACH_Y = 4, 8  # half cells; nodding moves a face far against its outline
_SHIFTS_X, _SHIFTS_Y = range(-2, 3), range(-6, 7)
_ZOOMS = (-0.08, 0, 0.08)
_TILTS = (-0.07, 0, 0.07)  # radians
_STRAY_COST = 0.03  # in correlation
_FAINT_ENERGY = 0.15 * (_PATCH_CELLS * LEVELS) ** 2  # a patch with this much counts half
_MOST_CORRELATION = 0.999  # keeps the score of a repeated sample finite

_COLUMNS, _ROWS = (count // _PATCH_CELLS for count in CELLS)
_CORNERS = 2 * _PATCH_CELLS * np.indices((_ROWS, _COLUMNS)).reshape(2, -1).T
_ACROSS, _DOWN = 2 * _REACH_X + 1, 2 * _REACH_Y + 1


@dataclass(frozen=True)
class Patches:
    """Of one field at every displacement, or of many fields in place."""

    vectors: Array  # (patch, displacement or field, value), no longer than 1
    lengths: Array  # (patch, displacement or field)


def patches_in_place(fields: Array) -> Patches:
    tiles = fields.reshape(len(fields), _ROWS, _PATCH_CELLS, _COLUMNS, -1).transpose(1, 3, 0, 2, 4)
    return _scaled(tiles.reshape(len(_CORNERS), len(fields), -1).astype(np.float32))


def patches_displaced(field: Array) -> Patches:
    cells = np.pad(field, ((_REACH_Y // 2,) * 2, (_REACH_X // 2,) * 2, (0, 0))).astype(np.float32)
    phases = np.array([[_between(cells, x, y) for x in (0, 1)] for y in (0, 1)])
    vectors = np.empty((len(_CORNERS), _DOWN * _ACROSS, field.size // len(_CORNERS)), np.float32)
    _gather(phases.reshape(2, 2, len(cells), -1), _CORNERS, field.shape[2], vectors)
    return _scaled(vectors)


def correlations(moving: Patches, fixed: Patches) -> Array:
    """(pose, field): the mean correlation over the patches that both show."""
    products = moving.vectors @ fixed.vectors.transpose(0, 2, 1)
    _allow_straying(products.reshape(len(_CORNERS), _DOWN, -1))
    _allow_straying(products.reshape(len(_CORNERS) * _DOWN, _ACROSS, -1))
    shown = moving.lengths[np.arange(len(_CORNERS)), _POSES] @ fixed.lengths
    # Without the one, a pose that leaves few patches in common could match by chance.
    return np.asarray(_sum_by_pose(products, _POSES) / (shown + 1), np.float32)


def similarity(by_pose: Array) -> Array:
    """Fisher's transform of the best pose's correlation, under which strangers are bell-shaped."""
    return np.asarray(np.arctanh(by_pose.max(axis=0).clip(-_MOST_CORRELATION, _MOST_CORRELATION)))


def in_poses(moving: Patches, weights: Array) -> Array:
    """(patch, value): the weighted sum over the poses."""
    shares = np.array([np.bincount(moves, weights, _DOWN * _ACROSS) for moves in _POSES.T])
    return np.asarray(shares[:, np.newaxis].astype(np.float32) @ moving.vectors)[:, 0]


@kernel
def _allow_straying(lines: Array) -> None:
    """In place, on (line, step, value): each takes its neighbours' along the line, less a cost."""
    cost, last = np.float32(_STRAY_COST), lines.shape[1] - 1
    before, after = np.empty(lines.shape[2], np.float32), np.empty(lines.shape[2], np.float32)
    for line in range(len(lines)):
        before[:] = -np.inf
        for step in range(last + 1):
            here, ahead = lines[line, step], lines[line, min(step + 1, last)]
            for i in range(len(here)):
                after[i] = ahead[i]
            for i in range(len(here)):
                own = here[i]
                strayed = (before[i] if before[i] > after[i] else after[i]) - cost
                here[i] = own if own > strayed else strayed
                before[i] = own


def _between(cells: Array, right: int, down: int) -> Array:
    """Cubic interpolation half a cell to the right, or down, or both."""
    taps = np.array([[0, 16, 0, 0], [-1, 9, 9, -1]], np.float32) / 16
    return cv2.sepFilter2D(cells, -1, taps[right], taps[down], anchor=(1, 1))


def _scaled(vectors: Array) -> Patches:
    lengths = np.empty(vectors.shape[:2], np.float32)
    _scale(vectors.reshape(lengths.size, -1), lengths.reshape(-1), _FAINT_ENERGY)
    return Patches(vectors, lengths)


@kernel
def _scale(vectors: Array, lengths: Array, faint_energy: float) -> None:
    for at in range(len(vectors)):
        vector, energy = vectors[at], np.float32(0)
        for i in range(len(vector)):
            energy += vector[i] * vector[i]
        scale = np.float32(1 / np.sqrt(energy + faint_energy))
        lengths[at] = np.sqrt(energy) * scale
        for i in range(len(vector)):
            vector[i] *= scale


@kernel
def _gather(phases: Array, corners: Array, channels: int, vectors: Array) -> None:
    run = _PATCH_CELLS * channels
    for patch in range(len(corners)):
        for moved in range(_DOWN * _ACROSS):
            y, x = corners[patch, 0] + moved // _ACROSS, corners[patch, 1] + moved % _ACROSS
            for row in range(_PATCH_CELLS):
                source = phases[y % 2, x % 2, y // 2 + row, x // 2 * channels :]
                target = vectors[patch, moved, row * run :]
                for i in range(run):
                    target[i] = source[i]


@kernel
def _sum_by_pose(products: Array, poses: Array) -> Array:
    sums = np.zeros((len(poses), products.shape[2]), np.float32)
    for pose in range(len(poses)):
        for patch in range(poses.shape[1]):
            moved = poses[pose, patch]
            for i in range(sums.shape[1]):
                sums[pose, i] += products[patch, moved, i]
    return sums


def _poses() -> Array:
    """(pose, patch): which displacement each patch takes."""
    y, x = (_CORNERS - _CORNERS.mean(axis=0)).T
    changes = np.array(list(itertools.product(_ZOOMS, _TILTS, _SHIFTS_X, _SHIFTS_Y)))
    zoom, tilt, right, down = changes.T[..., np.newaxis]
    rows = np.rint(down + y * zoom + x * tilt).clip(-_REACH_Y, _REACH_Y) + _REACH_Y
    columns = np.rint(right + x * zoom - y * tilt).clip(-_REACH_X, _REACH_X) + _REACH_X
    return np.asarray(rows * _ACROSS + columns, np.uint8)


_POSES = _poses()
