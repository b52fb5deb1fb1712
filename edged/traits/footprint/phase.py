"""Checks an alignment on every ridge, not only at the minutiae.

Where two prints are of the same skin, the difference of their ridges' phases changes slowly,
whatever the pressure. Any ridge that one has and the other lacks winds it through a whole turn.
"""

import math

import cv2
import numpy as np

from edged.traits.contract import Arrays
from edged.traits.footprint import parameters as params
from edged.traits.footprint.ridges import PERIOD_PX, Ridges
from edged.vision.arrays import Array
from edged.vision.jit import kernel
from edged.vision.point_match import PointMatch

_STEPS = 256  # of a stored angle
_TURNS = np.exp(2j * np.pi * np.arange(_STEPS) / _STEPS)
_NORMAL, _PHASE, _CLARITY = range(3)


def phase_field(ridges: Ridges) -> Array:
    """Returns normal, phase and clarity as bytes, (rows, columns, 3), at every whole period."""
    grid = np.s_[::PERIOD_PX, ::PERIOD_PX]
    angles = np.stack([ridges.normals[grid], np.angle(ridges.wave[grid])], axis=-1)
    steps = np.rint(angles * (_STEPS / (2 * np.pi))) % _STEPS
    return np.dstack([steps, 255 * ridges.clarity[grid] * ridges.mask[grid]]).astype(np.uint8)


def ridge_similarity(probe: Arrays, enrolled: Arrays, match: PointMatch) -> float:
    """Returns the geometric mean of how well minutiae and phases agree where prints overlap.

    Both must: smooth ridges are in phase for anybody, and a few points pair up by chance.
    """
    if not len(match.pairs):
        return 0.0
    a, b = complex(*match.matrix[:, 0]), complex(*match.matrix[:, 2])
    ours, theirs = probe["points"], enrolled["points"]
    shown = _covered(ours, enrolled["field"], a, b)
    expected = _covered(theirs, probe["field"], 1 / a, -b / a)
    paired = len(match.pairs) - match.errors @ match.errors / params.PAIR_DISTANCE**2
    points = paired / math.sqrt((shown + params.PRIOR_POINTS) * (expected + params.PRIOR_POINTS))
    gaps = _differences(probe["field"], enrolled["field"], a, b, ours, theirs, match.pairs)
    around = cv2.blur(gaps, (params.PHASE_WINDOW,) * 2, borderType=cv2.BORDER_CONSTANT)
    return math.sqrt(max(points, 0) * _steadiness(gaps, around))


@kernel
def _cell(field: Array, z: complex) -> tuple[int, int]:
    """Returns the nearest row and column, or a row of −1 where the field has no ridges."""
    row, column = math.floor(z.imag + 0.5), math.floor(z.real + 0.5)
    within = 0 <= row < field.shape[0] and 0 <= column < field.shape[1]
    return row if within and field[row, column, _CLARITY] else -1, column


@kernel
def _covered(points: Array, field: Array, a: complex, b: complex) -> int:
    count = 0
    for at in range(len(points)):
        count += _cell(field, a * complex(points[at, 0], points[at, 1]) + b)[0] >= 0
    return count


@kernel
def _differences(
    ours: Array, theirs: Array, a: complex, b: complex, starts: Array, ends: Array, pairs: Array
) -> Array:
    """Returns weight × (cosine, sine × normal as x and y, 1) of the phase gap in each cell.

    A phase changes sign with its normal, so the sine alone could not be averaged.
    """
    anchors = np.empty((4, len(pairs)), np.float32)  # x, y, and the shift that is left
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        shift = complex(ends[j, 0], ends[j, 1]) - a * complex(starts[i, 0], starts[i, 1]) - b
        anchors[0, k], anchors[1, k] = starts[i, 0], starts[i, 1]
        anchors[2, k], anchors[3, k] = shift.real, shift.imag
    gaps = np.zeros((ours.shape[0], ours.shape[1], 4), np.float32)
    for y in range(ours.shape[0]):
        for x in range(ours.shape[1]):
            moved = a * complex(x, y) + b
            if not ours[y, x, _CLARITY] or _cell(theirs, moved)[0] < 0:
                continue
            moved += _bend(anchors, x, y)
            row, column = _cell(theirs, moved)
            if row < 0:
                continue
            normal, other = _TURNS[ours[y, x, _NORMAL]], _TURNS[theirs[row, column, _NORMAL]]
            ahead = ((moved - complex(column, row)) * other.conjugate()).real
            phase = theirs[row, column, _PHASE] + round(ahead * _STEPS)
            if (a * normal * other.conjugate()).real < 0:
                phase = -phase
            weight = min(ours[y, x, _CLARITY], theirs[row, column, _CLARITY]) / 255
            gap = _TURNS[(ours[y, x, _PHASE] - phase) % _STEPS] * weight
            gaps[y, x, 0], gaps[y, x, 3] = gap.real, weight
            gaps[y, x, 1], gaps[y, x, 2] = gap.imag * normal.real, gap.imag * normal.imag
    return gaps


@kernel
def _bend(anchors: Array, x: int, y: int) -> complex:
    across, down, total = 0.0, 0.0, params.STIFFNESS
    for k in range(anchors.shape[1]):
        square = (x - anchors[0, k]) ** 2 + (y - anchors[1, k]) ** 2
        near = 1 / (1 + square / params.BEND_REACH**2) ** 2
        across += near * anchors[2, k]
        down += near * anchors[3, k]
        total += near
    return complex(across / total, down / total)


@kernel
def _steadiness(gaps: Array, around: Array) -> float:
    """Returns the weighted mean length of the averaged differences: 1 where they hold still."""
    steady, area = 0.0, params.PRIOR_AREA
    for y in range(gaps.shape[0]):
        for x in range(gaps.shape[1]):
            weight = gaps[y, x, 3]
            if weight > 0:
                square = around[y, x, 0] ** 2 + around[y, x, 1] ** 2 + around[y, x, 2] ** 2
                # A cell with few neighbours agrees with itself; one more cell discounts that.
                support = around[y, x, 3] + 1 / params.PHASE_WINDOW**2
                steady += weight * math.sqrt(square) / support
                area += weight
    return steady / area
