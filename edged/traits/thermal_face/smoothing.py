"""Blurring that stops at an outline."""

import cv2
import numpy as np

from edged.vision.arrays import Array


def blur_within(image: Array, mask: Array, sigma_px: float) -> Array:
    """Returns a Gaussian blur that takes nothing from outside the mask."""
    weights = mask.astype(np.float32)
    total = cv2.GaussianBlur(image * weights, (0, 0), sigma_px)
    return np.asarray(total / (cv2.GaussianBlur(weights, (0, 0), sigma_px) + np.float32(1e-6)))
