"""The default method's features: trunk, arm and leg, each freed from the pose of the others."""

import cv2
import numpy as np

from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE, Body, rows_between
from edged.traits.mmw_body.limbs import ARM, LEG, centre_line, straightened
from edged.traits.mmw_body.pictures import draw_limbs
from edged.traits.trace import Trace
from edged.vision.arrays import Array

_TRUNK = rows_between(-0.015, 0.58), slice(MIDLINE, MIDLINE + round(0.155 * STATURE))

# In pixels of the body frame.
_SPECKLE = 0.8
_CELL = (3, 5)  # across and along a part to one value; finer cells gained nothing
_SHADING = 5  # what varies more slowly than this is halved, since clothes and gain change it

_STATURE_WEIGHT = 22  # more helps large galleries little, and lets height alone decide small ones
_SWEPT_WEIGHT = 0.3  # of the corner of the trunk's window that a lowered upper arm sweeps
_SWEPT_SLOPE = 0.14  # of that corner's inner side, 8° from straight down


def _trunk_weights() -> Array:
    y, x = np.mgrid[_TRUNK]
    out, down = (x - MIDLINE) / STATURE - ARM.joint[0], (y - CROWN) / STATURE - ARM.joint[1]
    swept = (down > 0) & (down < ARM.reach[1] / 2) & (out > down * _SWEPT_SLOPE)
    return np.where(swept, _SWEPT_WEIGHT, 1).astype(np.float32)


_TRUNK_WEIGHTS = _trunk_weights()


def figure_vector(body: Body, trace: Trace) -> Array:
    """The mean of the two sides, in which a slight turn cancels out, and then the stature."""
    # Clipping at the body's level removes the glint of buckles and phones.
    image = np.clip(cv2.GaussianBlur(body.image, (0, 0), _SPECKLE), 0, 1)
    sides, lines = [], []
    for seen, mask in ((image, body.mask), (cv2.flip(image, 1), body.mask[:, ::-1])):
        arm, leg = centre_line(mask, ARM), centre_line(mask, LEG)
        trunk = _cells(seen[_TRUNK], _TRUNK_WEIGHTS)
        limbs = _cells(straightened(seen, arm, ARM)), _cells(straightened(seen, leg, LEG))
        sides.append(np.concatenate([trunk, *limbs]))
        lines.append([arm, leg])
    trace.picture("limbs", lambda: draw_limbs(body, right=lines[0], mirrored_left=lines[1]))
    return np.append(np.mean(sides, axis=0), _STATURE_WEIGHT * np.log(body.stature_px))


def _cells(part: Array, weights: Array | float = 1) -> Array:
    across, along = _CELL
    detail = weights * (part - cv2.GaussianBlur(part, (0, 0), _SHADING) / 2)
    return cv2.GaussianBlur(detail, (0, 0), across / 2, sigmaY=along / 2)[::along, ::across].ravel()
