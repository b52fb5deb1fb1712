"""Array types, and the first step of most image methods."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def to_grey(image: Array) -> Array:
    """Float32 grey, in the image's own units."""
    pixels = image.astype(np.float32)
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def to_bytes(image: Array) -> Array:
    """The image's range stretched over 0–255; NaN becomes black."""
    pixels = image.astype(np.float32)
    known = np.isfinite(pixels)
    if not known.any():
        return np.zeros(pixels.shape, np.uint8)
    low, high = pixels[known].min(), pixels[known].max()
    stretched = (np.where(known, pixels, low) - low) * (255 / (high - low) if high > low else 0)
    return np.asarray(np.rint(stretched), np.uint8)


def unit_length(vectors: Array) -> Array:
    """Scaled along the last axis; a zero vector stays zero."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def evenly(count: int, most: int) -> Array:
    """Up to `most` positions, spread from the first of `count` to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
