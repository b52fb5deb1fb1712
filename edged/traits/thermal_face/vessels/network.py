"""The vessel network: anisotropic diffusion, then a white top-hat."""

import cv2
import numpy as np

from edged.vision.arrays import Array
from edged.vision.regions import disc

_DIFFUSION_STEPS = 10
_DIFFUSION_RATE = 0.2  # stable up to 0.25
_EDGE_LEVELS = 6.0  # heat hardly flows across a larger step of grey
_VESSEL_RADIUS_PX = 5
_VESSEL_SHARE = 0.45  # of the face; a share rather than a level, because cameras differ in gain


def diffuse(grey: Array) -> Array:
    """Perona and Malik's diffusion, which smooths within regions and keeps their edges."""
    image = grey.astype(np.float32)
    for _ in range(_DIFFUSION_STEPS):
        down, across = (_flow(np.diff(image, axis=axis)) for axis in (0, 1))
        image[:-1] += down
        image[1:] -= down
        image[:, :-1] += across
        image[:, 1:] -= across
    return image


def vessel_mask(diffused: Array, face: Array) -> Array:
    ridges = cv2.morphologyEx(diffused, cv2.MORPH_TOPHAT, disc(_VESSEL_RADIUS_PX))
    return np.asarray(face & (ridges > np.quantile(ridges[face], 1 - _VESSEL_SHARE)))


def _flow(steps: Array) -> Array:
    return _DIFFUSION_RATE * steps * np.exp(-((steps / _EDGE_LEVELS) ** 2))
