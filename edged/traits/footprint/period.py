"""Finds whether a picture shows ridges, and how far apart they are."""

import cv2
import numpy as np
from scipy.fft import rfft2

from edged.traits.footprint import parameters as params
from edged.vision.arrays import Array

_PERIODS_PX = np.geomspace(40, 3, 48)  # under 3 a camera's ridges are mostly aliasing
_LARGEST_SIDE_PX = 768  # more tells no more
_CELLS = 16  # along a side of the window


def ridge_period(grey: Array) -> float | None:
    """Returns the period in pixels, from the ridges' ring in the power spectrum, or None."""
    part = busiest_window(grey, _LARGEST_SIDE_PX)
    periods = _PERIODS_PX[min(part.shape) >= _PERIODS_PX * params.LEAST_RIDGES]
    if not len(periods):
        return None
    frequencies, power = _radial_power(part)

    def band(around: Array) -> Array:
        weights = np.exp(-0.5 * np.square(np.log(np.outer(around, frequencies)) / params.BAND))
        return np.asarray(weights * power / weights.sum(axis=1, keepdims=True))

    ratios = 1 / params.FLANK, 1, params.FLANK
    finer, at, coarser = (band(periods * k).sum(axis=1) for k in ratios)
    prominence = at / np.maximum(np.sqrt(finer * coarser), 1e-30)
    if prominence.max() < params.LEAST_PROMINENCE:
        return None
    # The strongest ring wins, since the sharpest may be a harmonic or the sensor's own pattern.
    period = periods[np.argmax(at / periods**2 * (prominence >= params.LEAST_PROMINENCE))]
    for _ in range(3):
        energy = band(np.array([period]))[0] * frequencies
        period = energy.sum() / (energy @ frequencies)
    return float(period)


def _radial_power(grey: Array) -> tuple[Array, Array]:
    """Returns frequencies in cycles a pixel, and the mean power at each."""
    height, width = grey.shape
    side = cv2.getOptimalDFTSize(max(height, width))
    padded = np.zeros((side, side), np.float32)
    window = np.outer(_taper(height), _taper(width))
    padded[:height, :width] = (grey - grey.mean()) * window
    power = np.square(np.abs(rfft2(padded)))
    down = np.fft.fftfreq(side, 1 / side).astype(np.float32)[:, np.newaxis]
    across = np.arange(power.shape[1], dtype=np.float32)
    rings = (np.sqrt(down**2 + across**2) + 0.5).astype(np.intp).ravel()
    means = np.bincount(rings, power.ravel()) / np.bincount(rings)
    return np.arange(1, side // 2) / side, means[1 : side // 2]


def _taper(length: int) -> Array:
    """Returns a window that is flat but for its outer tenths, since a print may lie off centre."""
    from_edge = 1 - np.abs(np.linspace(-1, 1, length, dtype=np.float32))
    return np.asarray(np.sin(np.minimum(from_edge * 5, 1) * np.float32(np.pi / 2)) ** 2)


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
