"""Measures how far each pixel stands out from the empty portal, whatever the scan's polarity."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.mmw_body import parameters as params
from edged.vision.arrays import Array, to_grey
from edged.vision.jit import kernel

_LEAST_ROWS, _LEAST_COLUMNS = 64, 24  # under these a neck is not two pixels wide
_SAMPLE_STEP = 2  # in widths of the smoothing; pixels nearer than this say little that is new
_ROUNDING = 1e-5  # of the background's level: all that a blank scan varies by
_OTSU_STEP = 8  # ranks; the split is only where the search for the level starts
_LEVEL_ROUNDS = 4  # enough for the level to settle within a per cent


@dataclass(frozen=True)
class Contrast:
    """Holds a scan scaled so that the background is 0 and the body about 1."""

    sharp: Array
    smooth: Array
    scan_px: float  # pixels of the scan to one of these
    noise: float  # spread of the smoothed background
    edge: float  # the value at which the body ends


def measure_contrast(image: Array) -> Contrast:
    sharp, scan_px = _working_copy(image)
    speckle_px = params.SMOOTHING * len(sharp)
    smooth = cv2.GaussianBlur(sharp, (2 * round(2.5 * speckle_px) + 1,) * 2, speckle_px)
    border = np.concatenate([smooth[:3], smooth[:, :3], smooth[:, -3:]], axis=None)
    background = _middle(border)
    noise = 1.48 * _middle(np.abs(border - background))

    step = max(round(_SAMPLE_STEP * speckle_px), 1)
    signal = smooth[::step, ::step].ravel() - background
    # Indoors a body is warmer than the room; outdoors, or in a negative, it is the darker.
    polarity = 1 if signal.sum() >= 0 else -1
    level, glint = _body_levels(np.sort(polarity * signal))
    if level <= max(params.LEAST_SIGNAL * noise, _ROUNDING * abs(background)):
        raise Unusable("no body stands out from the background of the scan")
    gain = polarity / level
    for pixels in (sharp, smooth):
        cv2.addWeighted(pixels, gain, pixels, 0, -gain * background, dst=pixels)
    # The edge is at half for a passive scan's even glow. An active one glints, and fades sideways.
    faintest = max(params.FAINTEST_EDGE, params.LEAST_SIGNAL * noise / level)
    edge = min(max(0.5 * (level / glint) ** 2, faintest), 0.5)
    return Contrast(sharp, smooth, scan_px, noise / level, edge)


def _working_copy(image: Array) -> tuple[Array, float]:
    """Returns the scan in grey at the working size, and the scan's pixels to one of the copy's."""
    rows, columns = image.shape[:2]
    if rows < _LEAST_ROWS or columns < _LEAST_COLUMNS:
        raise Unusable(f"the image is {columns}×{rows} pixels, too small for a body scan")
    scan_px = max(max(rows, columns) / params.WORKING_PX, 1)
    if min(rows, columns) / scan_px < _LEAST_COLUMNS:
        raise Unusable(f"the image is {columns}×{rows} pixels, too narrow for a body scan")
    with np.errstate(over="ignore"):
        grey = np.ascontiguousarray(to_grey(image))
    if image.dtype.kind == "f":
        if not np.isfinite(grey).all():
            raise Unusable("the scan has pixels that are not numbers; check the scanner's export")
        grey /= max(np.abs(grey).max(), np.finfo(np.float32).tiny)
    if scan_px > 1:
        grey = cv2.resize(grey, None, fx=1 / scan_px, fy=1 / scan_px, interpolation=cv2.INTER_AREA)
    return grey, scan_px


def _middle(values: Array) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


@kernel
def _body_levels(ranked: Array) -> tuple[float, float]:
    """Returns the level that is the median of all above half of it, and their ninth decile.

    The search starts from Otsu's split, which alone would keep only the glints of an active scan.
    """
    count, coarse = len(ranked), ranked[::_OTSU_STEP]
    total, dark, widest, first = coarse.sum(), 0.0, 0.0, 0
    for split in range(1, len(coarse)):
        dark += coarse[split - 1]
        between = (total * split - dark * len(coarse)) ** 2 / (split * (len(coarse) - split))
        if between > widest:
            widest, first = between, split * _OTSU_STEP
    level = ranked[(first + count) // 2]
    for _ in range(_LEVEL_ROUNDS):
        while first > 0 and ranked[first - 1] >= level / 2:
            first -= 1
        while first < count - 1 and ranked[first] < level / 2:
            first += 1
        level = ranked[(first + count) // 2]
    return level, ranked[(first + 9 * count) // 10]
