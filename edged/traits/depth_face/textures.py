"""Computes texture codes, one a pixel, and their histograms.

Codes are smaller than the image: a pixel whose neighbourhood crosses the border gets none.
"""

import cv2
import numpy as np

from edged.vision.arrays import Array

LPQ_CODES = 256
UNIFORM_LBP_CODES = 59
_NEIGHBOURS = 8


def lbp(image: Array, radius_px: int = 1) -> Array:
    """Returns local binary patterns: bit k is set if neighbour k is at least the centre.

    Neighbours run anticlockwise from the right, and are interpolated between pixels.
    """
    pixels = image.astype(np.float64)
    height, width = (max(side - 2 * radius_px, 0) for side in pixels.shape)

    def rise(down: int, right: int) -> Array:
        top, left = radius_px + down, radius_px + right
        centre = pixels[radius_px : radius_px + height, radius_px : radius_px + width]
        return pixels[top : top + height, left : left + width] - centre

    codes = np.zeros((height, width), np.uint8)
    for bit in range(_NEIGHBOURS):
        angle = 2 * np.pi * bit / _NEIGHBOURS
        top, down = divmod(round(-radius_px * np.sin(angle), 5), 1)
        left, right = divmod(round(radius_px * np.cos(angle), 5), 1)
        # Interpolating differences keeps a level patch exactly level.
        neighbour = np.zeros(codes.shape)
        for row, row_share in ((top, 1 - down), (top + 1, down)):
            for column, column_share in ((left, 1 - right), (left + 1, right)):
                if row_share and column_share:
                    neighbour += row_share * column_share * rise(int(row), int(column))
        codes |= (neighbour >= 0).astype(np.uint8) << bit
    return codes


def _uniform_labels() -> Array:
    patterns = np.arange(256, dtype=np.uint8)
    changes = np.bitwise_count(patterns ^ (patterns >> 1 | patterns << 7))
    uniform = changes <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, UNIFORM_LBP_CODES - 1).astype(np.uint8)


_UNIFORM_LABELS = _uniform_labels()


def uniform_lbp(image: Array, radius_px: int = 1) -> Array:
    """Returns a code for each of the 58 patterns with one run of ones, and one for the rest."""
    codes: Array = _UNIFORM_LABELS[lbp(image, radius_px)]
    return codes


def lpq(image: Array, window_px: int = 5) -> Array:
    """Returns the local phase quantisation over an odd window, without decorrelation.

    The bits are the signs of the real and imaginary parts of the window's Fourier transform at
    (a, 0), (0, a), (a, a) and (a, −a), where a is one cycle a window.
    """
    pixels = image.astype(np.float64)
    reach = window_px // 2
    wave = np.exp(-2j * np.pi * np.arange(-reach, reach + 1) / window_px)
    level = np.ones(window_px)
    # Rounding error must not decide the sign where the true response is zero.
    zero = 1e-10 * np.abs(pixels).max()
    codes = np.zeros(pixels.shape, np.uint8)
    frequencies = ((wave, level), (level, wave), (wave, wave), (wave, wave.conj()))
    for at, (across, down) in enumerate(frequencies):
        window = np.outer(down, across)
        for bit, part in enumerate((window.real, window.imag), start=2 * at):
            response = cv2.filter2D(pixels, -1, np.ascontiguousarray(part))
            codes |= (response > zero).astype(np.uint8) << bit
    return codes[reach:-reach, reach:-reach]


def block_histograms(
    codes: Array, bins: int, blocks: tuple[int, int], mask: Array | None = None
) -> Array:
    """Returns a row for each of `blocks` (down, across) that sums to one, or zero if masked."""
    height, width = codes.shape
    down = np.arange(height) * blocks[0] // height
    across = np.arange(width) * blocks[1] // width
    slots = (down[:, np.newaxis] * blocks[1] + across) * bins + codes
    counted = slots.ravel() if mask is None else slots[mask]
    counts = np.bincount(counted, minlength=blocks[0] * blocks[1] * bins).reshape(-1, bins)
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), np.float32)
