"""Enhances ridges with a Gabor filter that is steered by their own direction.

The picture is first scaled to one ridge period, so every length from here on is in periods and
holds for any camera.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.footprint import parameters as params
from edged.traits.footprint.period import busiest_window, ridge_period
from edged.vision.arrays import Array
from edged.vision.jit import kernel
from edged.vision.regions import disc, fill_holes, regions_by_size

PERIOD_PX = 6


@dataclass(frozen=True)
class Ridges:
    """Holds enhanced ridges, at `PERIOD_PX` pixels a period."""

    wave: Array  # complex; the real part is the enhanced picture, the angle is the ridges' phase
    normals: Array  # radians, 0 to π: across the ridges, the way in which the phase grows
    clarity: Array  # 0 to 1: how much of the picture the filter passes
    mask: Array

    @property
    def clear_area(self) -> float:
        """Returns the area of clear ridges in square periods."""
        return float(self.clarity[self.mask].sum()) / PERIOD_PX**2


def enhance(grey: Array) -> Ridges | None:
    """Returns the picture's enhanced ridges, or None if it shows none."""
    period = ridge_period(grey)
    if period is None:
        return None
    scaled = _rescale(grey, period)
    detail = _blur(scaled, 0.1) - _blur(scaled, 0.5)
    contrast = np.sqrt(_blur(np.square(detail), 1))
    floor = params.FAINTEST_RIDGES * np.percentile(contrast[::4, ::4], 95) + 1e-12
    even = detail / np.maximum(contrast, floor)
    normals, coherence = _flow(even)
    wave = _gabor(even, normals, contrast > floor)
    clarity = np.minimum(_blur(np.abs(wave), 0.5) / np.float32(np.sqrt(2)), 1)
    mask = _ridged_regions((contrast > floor) & (clarity > params.LEAST_CLARITY))
    clear = mask & (coherence * clarity > params.CLEAR)
    if np.count_nonzero(clear) < params.LEAST_AREA * PERIOD_PX**2 / 3:
        return None
    ridges = Ridges(wave, normals, clarity, mask)
    return ridges if ridges.clear_area >= params.LEAST_AREA else None


def _rescale(grey: Array, period_px: float) -> Array:
    factor = PERIOD_PX / period_px
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    part = busiest_window(grey, round(params.LARGEST_SIDE * period_px))
    centred: Array = part - part.mean()
    return cv2.resize(centred, None, fx=factor, fy=factor, interpolation=method)


def _blur(image: Array, sigma_periods: float) -> Array:
    sigma = sigma_periods * PERIOD_PX
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)


def _flow(image: Array) -> tuple[Array, Array]:
    """Returns the direction across the ridges, and how well the gradients around agree on it."""
    dx, dy = cv2.Scharr(image, cv2.CV_32F, 1, 0), cv2.Scharr(image, cv2.CV_32F, 0, 1)
    products = (dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy)
    cosine, sine, energy = (_blur(each, params.FLOW_SIGMA) for each in products)
    agreed, doubled = cv2.cartToPolar(cosine, sine)
    return doubled / 2, agreed / np.maximum(energy, 1e-12)


def _gabor(image: Array, normals: Array, wanted: Array) -> Array:
    """Smooths along the ridges, then takes the wave across them; a unit wave stays one."""
    x, y = np.cos(normals), np.sin(normals)
    along = np.linspace(0, 2 * params.ALONG_SIGMA, 5)
    smooth = _steered(image, -y, x, wanted, along, _bell(along, params.ALONG_SIGMA)).real
    across = np.linspace(0, 1, 5)
    weights = 2 * _bell(across, params.ACROSS_SIGMA) * np.exp(-2j * np.pi * across)
    return _steered(smooth, x, y, wanted, across, weights)


def _bell(offsets: Array, sigma: float) -> Array:
    """Returns one side of a Gaussian. Its middle is halved, since both sides count it."""
    weights = np.exp(-0.5 * np.square(offsets / sigma))
    weights[0] /= 2
    return np.asarray(weights / (2 * weights.sum()))


def _steered(
    image: Array, dx: Array, dy: Array, wanted: Array, offsets: Array, weights: Array
) -> Array:
    """Filters in each pixel's own direction, with conjugate weights behind the pixel."""
    offsets_px = (offsets * PERIOD_PX).astype(np.float32)
    padded = np.pad(image, int(offsets_px.max()) + 2)
    return _sum_taps(padded, dx, dy, wanted, offsets_px, weights.astype(np.complex64))


@kernel
def _sum_taps(
    padded: Array, dx: Array, dy: Array, wanted: Array, offsets: Array, weights: Array
) -> Array:
    height, width = wanted.shape
    pad = (len(padded) - height) // 2
    filtered = np.zeros((height, width), np.complex64)
    for row in range(height):
        for column in range(width):
            if not wanted[row, column]:
                continue
            x, y = np.float32(column + pad), np.float32(row + pad)
            even, odd = weights[0].real * 2 * padded[row + pad, column + pad], 0.0
            for tap in range(1, len(offsets)):
                across, down = offsets[tap] * dx[row, column], offsets[tap] * dy[row, column]
                ahead = _between(padded, x + across, y + down)
                behind = _between(padded, x - across, y - down)
                even += weights[tap].real * (ahead + behind)
                odd += weights[tap].imag * (ahead - behind)
            filtered[row, column] = complex(even, odd)
    return filtered


@kernel
def _between(image: Array, x: float, y: float) -> float:
    """Interpolates bilinearly. Unsigned indices spare the check for negative ones."""
    left, top = np.uint32(x), np.uint32(y)
    right, bottom = left + np.uint32(1), top + np.uint32(1)
    across, down = x - np.float32(left), y - np.float32(top)
    upper = image[top, left] + across * (image[top, right] - image[top, left])
    lower = image[bottom, left] + across * (image[bottom, right] - image[bottom, left])
    value: float = upper + down * (lower - upper)
    return value


def _ridged_regions(ridged: Array) -> Array:
    """Returns the large regions, without their holes or the halo that blurring gave them."""
    closed = cv2.morphologyEx(ridged.astype(np.uint8), cv2.MORPH_CLOSE, disc(PERIOD_PX))
    solid = fill_holes(closed).astype(np.uint8)
    inner = cv2.erode(solid, disc(PERIOD_PX), borderValue=(0,))
    labels, ranked, areas = regions_by_size(inner)
    large = np.zeros(len(ranked) + 1, bool)
    large[ranked] = areas >= params.LEAST_AREA * PERIOD_PX**2 / 2
    return np.asarray(large.take(labels))
