"""Whether a picture shows ridges, and how far apart they are."""

import cv2
import numpy as np
from scipy.fft import rfft2

from edged.traits.footprint.window import busiest_window
from edged.vision.arrays import Array

_PERIODS_PX = np.geomspace(40, 3, 48)  # under 3 a camera's ridges are mostly aliasing
_LARGEST_SIDE_PX = 768  # more tells no more
_BAND = 0.15  # half the width of the ridges' peak, in ln frequency
_FLANK = 1.6  # times the frequency: outside the peak, and short of its harmonic
_LEAST_PROMINENCE = 1.8  # over the flanks' power; noise and edges give about 1
_LEAST_RIDGES = 12  # across the picture


def ridge_period(grey: Array) -> float | None:
    """In pixels, from the ring that ridges make in the power spectrum."""
    part = busiest_window(grey, _LARGEST_SIDE_PX)
    periods = _PERIODS_PX[min(part.shape) >= _PERIODS_PX * _LEAST_RIDGES]
    if not len(periods):
        return None
    frequencies, power = _radial_power(part)

    def band(around: Array) -> Array:
        weights = np.exp(-0.5 * np.square(np.log(np.outer(around, frequencies)) / _BAND))
        return np.asarray(weights * power / weights.sum(axis=1, keepdims=True))

    finer, at, coarser = (band(periods * k).sum(axis=1) for k in (1 / _FLANK, 1, _FLANK))
    prominence = at / np.maximum(np.sqrt(finer * coarser), 1e-30)
    if prominence.max() < _LEAST_PROMINENCE:
        return None
    # The strongest ring, not the sharpest, which may be a harmonic or the sensor's own pattern.
    period = periods[np.argmax(at / periods**2 * (prominence >= _LEAST_PROMINENCE))]
    for _ in range(3):
        energy = band(np.array([period]))[0] * frequencies
        period = energy.sum() / (energy @ frequencies)
    return float(period)


def _radial_power(grey: Array) -> tuple[Array, Array]:
    """Cycles a pixel, and the mean power at each."""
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
    """Flat but for the outer tenths, since a print may lie off centre."""
    from_edge = 1 - np.abs(np.linspace(-1, 1, length, dtype=np.float32))
    return np.asarray(np.sin(np.minimum(from_edge * 5, 1) * np.float32(np.pi / 2)) ** 2)
