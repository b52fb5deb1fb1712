"""The default method's features: trunk, arm and leg, each freed from the pose of the others."""

import cv2
import numpy as np

from edged.traits.mmw_body.body import MIDLINE, STATURE, Body, rows_between
from edged.traits.mmw_body.limbs import ARM, LEG, centre_line, straightened
from edged.vision.arrays import Array

_TRUNK = rows_between(-0.015, 0.58), slice(MIDLINE, MIDLINE + round(0.155 * STATURE))
_CELL = (2, 3)  # pixels across and along a part to one value
_STATURE_WEIGHT = 30


def figure_vector(body: Body) -> Array:
    image = np.clip(cv2.GaussianBlur(body.image, (0, 0), 0.8), 0, 1)
    right = _half_figure(image, body.mask)
    left = _half_figure(cv2.flip(image, 1), body.mask[:, ::-1])
    return np.append((left + right) / 2, _STATURE_WEIGHT * np.log(body.stature_px))


def _half_figure(image: Array, mask: Array) -> Array:
    limbs = [straightened(image, centre_line(mask, limb), limb) for limb in (ARM, LEG)]
    return np.concatenate([_cells(part) for part in (image[_TRUNK], *limbs)], axis=None)


def _cells(part: Array) -> Array:
    across, along = _CELL
    return cv2.GaussianBlur(part, (0, 0), across / 2, sigmaY=along / 2)[::along, ::across]
