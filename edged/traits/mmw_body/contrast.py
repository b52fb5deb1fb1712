"""How far each pixel of a scan stands out from the empty portal, whatever the polarity."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.vision.arrays import Array, to_grey
from edged.vision.regions import otsu_mask

_LEAST_ROWS, _LEAST_COLUMNS = 64, 24  # under these a neck is not two pixels wide
_WORKING_PX = 480  # longest side; scanners resolve no finer than this over a body
_SPECKLE = 1 / 300  # smoothing, as a share of the rows
_LEAST_SIGNAL = 4.0  # the body's level over the spread of the background
_FAINTEST_EDGE = 0.15  # of the body's level; under it lie side lobes and cloth
_LEVEL_ROUNDS = 4  # enough for the level to settle within a per cent


@dataclass(frozen=True)
class Contrast:
    """Both images are 0 on the background and about 1 on the body."""

    sharp: Array
    smooth: Array
    scan_px: float  # pixels of the scan to one of these
    noise: float  # spread of the smoothed background
    edge: float  # the value at which the body ends


def measure_contrast(image: Array) -> Contrast:
    rows, columns = image.shape[:2]
    if rows < _LEAST_ROWS or columns < _LEAST_COLUMNS:
        raise Unusable(f"the image is {columns}×{rows} pixels, too small for a body scan")
    scan_px = max(max(rows, columns) / _WORKING_PX, 1)
    if min(rows, columns) / scan_px < _LEAST_COLUMNS:
        raise Unusable(f"the image is {columns}×{rows} pixels, too narrow for a body scan")
    with np.errstate(over="ignore"):
        grey = to_grey(image)
    if not np.isfinite(grey).all():
        raise Unusable("the scan has pixels that are not numbers; check the scanner's export")
    grey /= max(np.abs(grey).max(), np.finfo(np.float32).tiny)
    grey = cv2.resize(grey, None, fx=1 / scan_px, fy=1 / scan_px, interpolation=cv2.INTER_AREA)
    smooth = cv2.GaussianBlur(grey, (0, 0), _SPECKLE * len(grey))

    border = np.concatenate([smooth[:3], smooth[:, :3].T, smooth[:, -3:].T], axis=None)
    background = np.median(border)
    # Indoors a body is warmer than the room; outdoors, or in a negative, it is the darker.
    polarity = 1 if smooth.mean() >= background else -1
    smooth = polarity * (smooth - background)
    level = _body_level(smooth)
    noise = 1.48 * float(np.median(np.abs(border - background)))
    if level <= max(_LEAST_SIGNAL * noise, 1e-5):
        raise Unusable("no body stands out from the background of the scan")
    sharp = polarity * (grey - background) / level
    smooth /= level
    return Contrast(sharp, smooth, scan_px, noise / level, _edge_level(smooth, noise / level))


def _edge_level(smooth: Array, noise: float) -> float:
    """Half, for the even glow of a passive scan. An active one glints, and fades at its sides."""
    glint = float(np.percentile(smooth[smooth > 0.5], 90))
    return min(max(0.5 / glint**2, _FAINTEST_EDGE, _LEAST_SIGNAL * noise), 0.5)


def _body_level(signal: Array) -> float:
    """The median of all that reaches half of it; Otsu's split alone keeps only active glints."""
    bright = signal[otsu_mask(signal)]
    level = float(np.median(bright)) if bright.size else 0.0
    if level <= 0:
        return 0.0
    ranked = np.sort(signal[signal > 0])
    for _ in range(_LEVEL_ROUNDS):
        level = float(ranked[(np.searchsorted(ranked, level / 2) + len(ranked)) // 2])
    return level
