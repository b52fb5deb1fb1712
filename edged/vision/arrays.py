"""Defines the array type, and the conversions with which most image methods start."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def to_grey(image: Array) -> Array:
    """Returns the image as float32 grey, in its own units."""
    pixels = image.astype(np.float32)
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def to_bytes(image: Array) -> Array:
    """Returns the image with its range stretched over 0–255. NaN becomes black."""
    pixels = image.astype(np.float32)
    known = np.isfinite(pixels)
    if not known.any():
        return np.zeros(pixels.shape, np.uint8)
    low, high = pixels[known].min(), pixels[known].max()
    stretched = (np.where(known, pixels, low) - low) * (255 / (high - low) if high > low else 0)
    return np.asarray(np.rint(stretched), np.uint8)


def unit_length(vectors: Array) -> Array:
    """Returns the vectors at unit length along the last axis. A zero vector stays zero."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def evenly(count: int, most: int) -> Array:
    """Returns up to `most` positions, spread evenly from the first of `count` to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
