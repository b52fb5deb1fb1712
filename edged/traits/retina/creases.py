"""Vessels as creases: the multilocal level-set extrinsic curvature of López et al. (MLSEC-ST)."""

import cv2
import numpy as np

from edged.traits.retina import parameters as params
from edged.traits.retina.field import Field
from edged.vision.arrays import Array
from edged.vision.thinning import prune, thin


def creaseness(field: Field) -> Array:
    """Returns the multilocal level-set extrinsic curvature of López et al. (MLSEC-ST).

    That is the divergence of the unit gradient, which is positive in a valley of any contrast.
    """
    dy, dx = np.gradient(cv2.GaussianBlur(field.shade, (0, 0), params.DERIVATIVE_PX))
    # The structure tensor's dominant direction is steadier than the gradient, but has no sign.
    cos, sin = (
        cv2.GaussianBlur(part, (0, 0), params.INTEGRATION_PX)
        for part in (dx * dx - dy * dy, 2 * dx * dy)
    )
    angle = np.arctan2(sin, cos) / 2
    across_x, across_y = np.cos(angle), np.sin(angle)
    sign = np.sign(across_x * dx + across_y * dy)
    divergence = np.gradient(sign * across_x, axis=1) + np.gradient(sign * across_y, axis=0)
    anisotropy = cos * cos + sin * sin
    typical = np.median(anisotropy[field.inside][::7]) + np.float32(1e-20)
    confidence = 1 - np.exp(-anisotropy / (2 * params.CREASE_CONFIDENCE**2 * typical))
    creases: Array = np.maximum(divergence, 0) * confidence * field.inside
    return creases


def crease_lines(creases: Array) -> Array:
    """Returns the creases as lines one pixel wide, by hysteresis and thinning."""
    count, pieces = cv2.connectedComponents((creases > params.FAINT_CREASE).astype(np.uint8))
    sure = (
        np.bincount(pieces[creases > params.SURE_CREASE], minlength=count) > params.CREASE_SPUR_PX
    )
    return prune(thin(sure[np.asarray(pieces, np.int32)]), params.CREASE_SPUR_PX)
