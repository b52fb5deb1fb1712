"""The vessel network: anisotropic diffusion, then a white top-hat."""

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.vision.arrays import Array
from edged.vision.regions import disc


def diffuse(grey: Array) -> Array:
    """Applies Perona and Malik's diffusion, which smooths regions and keeps their edges."""
    image = grey.astype(np.float32)
    for _ in range(params.DIFFUSION_STEPS):
        down, across = (_flow(np.diff(image, axis=axis)) for axis in (0, 1))
        image[:-1] += down
        image[1:] -= down
        image[:, :-1] += across
        image[:, 1:] -= across
    return image


def vessel_mask(diffused: Array, face: Array) -> Array:
    """Returns the part of the face where a white top-hat responds most."""
    ridges = cv2.morphologyEx(diffused, cv2.MORPH_TOPHAT, disc(params.VESSEL_RADIUS_PX))
    return np.asarray(face & (ridges > np.quantile(ridges[face], 1 - params.VESSEL_SHARE)))


def _flow(steps: Array) -> Array:
    return params.DIFFUSION_RATE * steps * np.exp(-((steps / params.EDGE_LEVELS) ** 2))
