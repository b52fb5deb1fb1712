"""The default method's features: trunk, arm and leg, each freed from the pose of the others."""

import cv2
import numpy as np

from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE, Body, rows_between
from edged.traits.mmw_body.limbs import ARM, LEG, centre_line, straightened
from edged.traits.mmw_body.pictures import draw_limbs
from edged.traits.trace import Trace
from edged.vision.arrays import Array

_TRUNK = rows_between(-0.015, 0.58), slice(MIDLINE, MIDLINE + round(0.155 * STATURE))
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

_STATURE_WEIGHT = 32  # a change of 3% then counts as much as two scans of one person differ
_LEG_WEIGHT = 0.7  # trousers, pockets and stance change the legs most
_SWEPT_WEIGHT = 0.3  # of the corner of the trunk's window that a lowered upper arm sweeps
_SWEPT_SLOPE = 0.14  # of that corner's inner side, 8° from straight down


def _trunk_weights() -> Array:
    y, x = np.mgrid[_TRUNK]
    out, down = (x - MIDLINE) / STATURE - ARM.joint[0], (y - CROWN) / STATURE - ARM.joint[1]
    swept = (down > 0) & (down < ARM.reach[1] / 2) & (out > down * _SWEPT_SLOPE)
    return np.where(swept, _SWEPT_WEIGHT, 1).astype(np.float32)


_TRUNK_WEIGHTS = _trunk_weights()


def figure_rows(body: Body, trace: Trace) -> Array:
    """For each tone: the mean of the two sides, in which a slight turn cancels, and stature."""
    image = _without_belt(body.image)
    image = cv2.GaussianBlur(image, (0, 0), _SPECKLE)
    right, left = (
        [centre_line(mask, limb) for limb in _LIMBS] for mask in (body.mask, body.mask[:, ::-1])
    )
    trace.picture("limbs", lambda: draw_limbs(body, right, left))
    sides = _parts(image, right), _parts(cv2.flip(image, 1), left)
    shapes = [np.mean([_toned(parts, *tone) for parts in sides], axis=0) for tone in TONES]
    return np.array(
        [np.append(shape, _STATURE_WEIGHT * np.log(body.stature_px)) for shape in shapes]
    )


def _without_belt(image: Array) -> Array:
    filled = image.copy()
    filled[_WAIST] = cv2.morphologyEx(image[_WAIST], cv2.MORPH_CLOSE, np.ones((_BELT, 1)))
    return filled


def _parts(image: Array, lines: list[Array]) -> list[Array]:
    limbs = [straightened(image, line, limb) for line, limb in zip(lines, _LIMBS, strict=True)]
    return [image[_TRUNK], *limbs]


def _toned(parts: list[Array], black: float, white: float) -> Array:
    """Clipping also removes the glint of buckles and phones."""
    trunk, arm, leg = (np.clip((part - black) / (white - black), 0, 1) for part in parts)
    return np.concatenate([_cells(_TRUNK_WEIGHTS * trunk), _cells(arm), _cells(_LEG_WEIGHT * leg)])


def _cells(part: Array) -> Array:
    across, along = _CELL
    return cv2.GaussianBlur(part, (0, 0), across / 2, sigmaY=along / 2)[::along, ::across].ravel()
