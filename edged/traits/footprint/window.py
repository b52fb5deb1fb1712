"""The part of a large picture that is worth reading."""

import cv2
import numpy as np

from edged.vision.arrays import Array

_CELLS = 16  # along a side of the window


def busiest_window(grey: Array, side_px: int) -> Array:
    """Returns the square with the most fine detail near its middle, or all of a small picture."""
    if max(grey.shape) <= side_px:
        return grey
    cell = side_px // _CELLS
    detail = cv2.blur(np.abs(cv2.Laplacian(grey, cv2.CV_32F)), (cell, cell))[::cell, ::cell]
    around = cv2.GaussianBlur(detail, (0, 0), _CELLS / 4, borderType=cv2.BORDER_CONSTANT)
    middle = np.array(np.unravel_index(around.argmax(), around.shape)) * cell
    top, left = np.maximum(np.minimum(middle - side_px // 2, np.array(grey.shape) - side_px), 0)
    return grey[top : top + side_px, left : left + side_px]
