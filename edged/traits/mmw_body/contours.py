"""Closed outlines, as (n, 2) arrays of x and y."""

import cv2
import numpy as np

from edged.vision.arrays import Array


def trace_outline(mask: Array) -> Array:
    """Returns the largest region's edge as (x, y), clockwise as seen; none for an empty mask."""
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not outlines:
        return np.zeros((0, 2), np.float32)
    return max(outlines, key=cv2.contourArea)[::-1, 0].astype(np.float32)


def starting_near(outline: Array, point: Array) -> Array:
    return np.roll(outline, -np.linalg.norm(outline - point, axis=1).argmin(), axis=0)


def resample_outline(outline: Array, count: int) -> Array:
    """Returns points at equal steps of arc length, from the same start."""
    closed = np.vstack([outline, outline[:1]])
    arc = np.append(0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum())
    steps = np.linspace(0, arc[-1], count, endpoint=False)
    return np.column_stack([np.interp(steps, arc, axis) for axis in closed.T]).astype(np.float32)
