"""Computes dense histograms of oriented gradients (Dalal and Triggs, 2005)."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edged.vision.arrays import Array, unit_length
from edged.vision.jit import kernel

_BLOCK_CLIP = 0.2  # the L2-Hys limit, so that one strong edge cannot fill a block


def differences(image: Array) -> tuple[Array, Array]:
    """Returns the differences between each pixel's two neighbours, across and down."""
    return cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=1), cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=1)


def gradient_histograms(
    image: Array, cell_px: int, bins: int = 9, *, signed: bool = False, weights: Array | None = None
) -> Array:
    """Returns the gradient magnitude by cell and direction, as float32 (rows, columns, bins).

    Bin k is centred on k/bins of a half turn from the x axis towards y, or of a whole turn if
    `signed`; a pixel is shared between the two nearest bins and scaled by its entry in `weights`.
    Pixels that are not finite, and those beyond the last whole cell, count for nothing.
    """
    pixels = np.ascontiguousarray(image, np.float32)
    magnitudes, angles = cv2.cartToPolar(*differences(pixels))
    if weights is not None:
        magnitudes = magnitudes * weights.astype(np.float32)
    bins_a_radian = np.float32(bins / (2 * np.pi if signed else np.pi))
    cells = np.zeros((pixels.shape[0] // cell_px, pixels.shape[1] // cell_px, bins), np.float32)
    _vote(magnitudes, angles * bins_a_radian, cell_px, cells)
    return cells


def normalised_blocks(cells: Array, block_cells: int = 2) -> Array:
    """Returns each square of cells at unit length (L2-Hys), as (rows, columns, values)."""
    windows = sliding_window_view(cells, (block_cells, block_cells), axis=(0, 1))
    blocks = np.moveaxis(windows, 2, -1).reshape(*windows.shape[:2], -1)
    return unit_length(np.minimum(unit_length(blocks), _BLOCK_CLIP))


@kernel
def _vote(magnitudes: Array, positions: Array, cell_px: int, cells: Array) -> None:
    rows, columns, bins = cells.shape
    for y in range(rows * cell_px):
        row = cells[y // cell_px]
        for column in range(columns):
            for x in range(column * cell_px, (column + 1) * cell_px):
                magnitude, position = magnitudes[y, x], positions[y, x]
                if not (np.isfinite(magnitude) and np.isfinite(position)):
                    continue
                lower = int(position)
                upper_share = magnitude * (position - lower)
                while lower >= bins:
                    lower -= bins
                row[column, lower] += magnitude - upper_share
                row[column, lower + 1 if lower + 1 < bins else 0] += upper_share
