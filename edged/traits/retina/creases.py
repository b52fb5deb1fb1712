"""Vessels as creases: the multilocal level-set extrinsic curvature of López et al. (MLSEC-ST)."""

import cv2
import numpy as np

from edged.traits.retina.field import Field
from edged.vision.arrays import Array
from edged.vision.thinning import prune, thin

_DERIVATIVE_PX = 1.2
_INTEGRATION_PX = 1.2
_CONFIDENCE = 0.4  # the anisotropy that is half believed, as a share of the field's median
_SURE_CREASE = 0.5  # creaseness runs from 0 to 2
_FAINT_CREASE = 0.2  # kept where it continues a sure crease
_SPUR_PX = 6


def creaseness(field: Field) -> Array:
    """The divergence of the unit gradient, which is positive in a valley whatever its contrast."""
    dy, dx = np.gradient(cv2.GaussianBlur(field.shade, (0, 0), _DERIVATIVE_PX))
    # The structure tensor's dominant direction is steadier than the gradient, but has no sign.
    cos, sin = (
        cv2.GaussianBlur(part, (0, 0), _INTEGRATION_PX) for part in (dx * dx - dy * dy, 2 * dx * dy)
    )
    angle = np.arctan2(sin, cos) / 2
    across_x, across_y = np.cos(angle), np.sin(angle)
    sign = np.sign(across_x * dx + across_y * dy)
    divergence = np.gradient(sign * across_x, axis=1) + np.gradient(sign * across_y, axis=0)
    anisotropy = cos * cos + sin * sin
    typical = np.median(anisotropy[field.inside][::7]) + np.float32(1e-20)
    confidence = 1 - np.exp(-anisotropy / (2 * _CONFIDENCE**2 * typical))
    creases: Array = np.maximum(divergence, 0) * confidence * field.inside
    return creases


def crease_lines(creases: Array) -> Array:
    count, pieces = cv2.connectedComponents((creases > _FAINT_CREASE).astype(np.uint8))
    sure = np.bincount(pieces[creases > _SURE_CREASE], minlength=count) > _SPUR_PX
    return prune(thin(sure[np.asarray(pieces, np.int32)]), _SPUR_PX)
