"""The default method's features: trunk, arm and leg, each freed from the pose of the others."""

import math
from functools import cache

import cv2
import numpy as np

from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE, Body, rows_between
from edged.traits.mmw_body.limbs import ARM, LEG, centre_lines, straightened
from edged.traits.mmw_body.pictures import draw_limbs
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_TRUNK = rows_between(-0.015, 0.58), slice(MIDLINE, MIDLINE + round(0.155 * STATURE))
_TRUNK_MIRRORED = _TRUNK[0], slice(MIDLINE, 2 * MIDLINE - _TRUNK[1].stop, -1)
_WAIST = rows_between(0.36, 0.56)
_LIMBS = ARM, LEG

# Black and white points, in the body's level. Clothes add a haze and dim what lies under them. A
# scan is described with and without its faint parts, and the metric learns to ignore the change.
# The white points are low, since an active scan is speckled most where it is brightest.
TONES = (0.0, 0.65), (0.3, 1.0)

# In pixels of the body frame.
_BELT = 7
_SPECKLE = 0.8
_CELL = (3, 5)  # across and along a part to one value; finer cells gained nothing

_LEVELS = 255  # a step is an eighth of what a cell differs by between two scans, at the least
_STATURE_WEIGHT = 32  # a change of 3% then counts as much as two scans of one person differ
_LEG_WEIGHT = 0.7  # trousers, pockets and stance change the legs most
_SWEPT_WEIGHT = 0.3  # of the corner of the trunk's window that a lowered upper arm sweeps
_SWEPT_SLOPE = 0.14  # of that corner's inner side, 8° from straight down


def _trunk_weights() -> Array:
    y, x = np.mgrid[_TRUNK]
    out, down = (x - MIDLINE) / STATURE - ARM.joint[0], (y - CROWN) / STATURE - ARM.joint[1]
    swept = (down > 0) & (down < ARM.reach[1] / 2) & (out > down * _SWEPT_SLOPE)
    return np.where(swept, _SWEPT_WEIGHT, 1).astype(np.float32)


_WEIGHTS = [  # of the trunk, the arm and the leg
    _trunk_weights(),
    np.ones((len(ARM.radii_px), ARM.width_px), np.float32),
    np.full((len(LEG.radii_px), LEG.width_px), _LEG_WEIGHT, np.float32),
]


def figure_cells(body: Body, trace: Trace) -> Array:
    """A row of bytes for each tone: the mean of the two sides, in which a slight turn cancels."""
    image = cv2.GaussianBlur(_without_belt(body.image), (5, 5), _SPECKLE)
    lines = [centre_lines(body.mask, limb) for limb in _LIMBS]
    trace.picture("limbs", lambda: draw_limbs(body, lines))
    trunk = np.array([image[_TRUNK], image[_TRUNK_MIRRORED]])
    limbs = (straightened(image, *each) for each in zip(lines, _LIMBS, strict=True))
    cells = [_cells(_toned(*each)) for each in zip((trunk, *limbs), _WEIGHTS, strict=True)]
    return np.asarray(np.concatenate(cells, axis=1) * _LEVELS + 0.5, np.uint8)


def figure_rows(cells: Array, stature_px: float) -> Array:
    """What is matched: the cells of each tone, then stature."""
    rows = np.empty((len(cells), cells.shape[1] + 1), np.float32)
    np.multiply(cells, np.float32(1 / _LEVELS), out=rows[:, :-1])
    rows[:, -1] = _STATURE_WEIGHT * math.log(stature_px / STATURE)
    return rows


def arm_sharpness(cells: Array) -> float:
    """Returns the usual step between cells at the arm's edges, where the body's level is 1."""
    trunk, arm, _ = (-(-np.array(each.shape) // _CELL[::-1]) for each in _WEIGHTS)
    levels = cells[0, trunk.prod() :][: arm.prod()].reshape(arm) / _LEVELS
    steps = abs(np.diff(levels))
    return float(np.square(steps).sum() / max(steps.sum(), 1e-6))


def _without_belt(image: Array) -> Array:
    filled = image.copy()
    filled[_WAIST] = cv2.morphologyEx(image[_WAIST], cv2.MORPH_CLOSE, np.ones((_BELT, 1), "u1"))
    return filled


@kernel
def _toned(sides: Array, weights: Array) -> Array:
    """Clipping also removes the glint of buckles and phones."""
    toned = np.empty((len(TONES), *weights.shape), np.float32)
    for tone, (black, white) in enumerate(TONES):
        low, high, gain = np.float32(black), np.float32(white), np.float32(0.5 / (white - black))
        for y in range(weights.shape[0]):
            for x in range(weights.shape[1]):
                both = min(max(sides[0, y, x], low), high) + min(max(sides[1, y, x], low), high)
                toned[tone, y, x] = (both - low - low) * gain * weights[y, x]
    return toned


def _cells(toned: Array) -> Array:
    tones, length, width = toned.shape
    cells: Array = _pooling(length, _CELL[1]).T @ toned @ _pooling(width, _CELL[0])
    return cells.reshape(tones, -1)


@cache
def _pooling(pixels: int, cell: int) -> Array:
    """Blurring and then keeping one pixel a cell, as a matrix with a column a cell."""
    blur = cv2.GaussianBlur(np.eye(pixels, dtype=np.float32), (1, 0), 0, sigmaY=cell / 2)
    return blur[::cell].T.copy()
