"""Where a frame has warm ovals of a head's proportions.

Only the direction of the edges counts, so no threshold has to separate a head from its neck or
from a warm wall, and a hot lamp weighs no more than skin.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.thermal_face.tuning import LEAST_HEAD_PX
from edged.vision.arrays import Array

_OVAL_WIDTH_PX = 12  # the frame is shrunk until a head would be this wide
_HEIGHT_TO_WIDTH = 1.35
_SIZE_STEP = 1.17
_LEAST_SHARE_OF_FRAME = 1 / 12  # of the shorter side; bounds the work in a large frame
_LEAST_AGREEMENT = 0.5  # 1 where every edge around the oval points straight at its middle
_MOST_OVALS = 5
_MARGIN_PX = 4


@dataclass(frozen=True)
class Oval:
    x: float
    y: float
    width: float
    agreement: float


def warm_ovals(warmth: Array) -> list[Oval]:
    """The clearest first; none has its middle inside another."""
    shorter = min(warmth.shape)
    width = max(LEAST_HEAD_PX, shorter * _LEAST_SHARE_OF_FRAME)
    shrunk = shrink(warmth, min(1.5 * _OVAL_WIDTH_PX / width, 1))
    coldest = float(shrunk.min())
    found: list[Oval] = []
    while width < 1.2 * shorter:
        scale = _OVAL_WIDTH_PX / width
        size = (round(warmth.shape[1] * scale), round(warmth.shape[0] * scale))
        level = cv2.resize(shrunk, size, interpolation=cv2.INTER_AREA)
        # A face cropped tightly has lost its outline to the border, so the border stands in.
        border = cv2.BORDER_CONSTANT if width > 0.7 * shorter else cv2.BORDER_REPLICATE
        margins = (_MARGIN_PX,) * 4
        agreement = _agreement(cv2.copyMakeBorder(level, *margins, border, value=(coldest,)))
        peaks = (agreement > _LEAST_AGREEMENT) & (agreement == cv2.dilate(agreement, _AROUND))
        for row, column in np.argwhere(peaks).tolist():
            x = (column - _MARGIN_PX + 0.5) * warmth.shape[1] / size[0] - 0.5
            y = (row - _MARGIN_PX + 0.5) * warmth.shape[0] / size[1] - 0.5
            found.append(Oval(x, y, width, float(agreement[row, column])))
        width *= _SIZE_STEP
    return _distinct(found)


def shrink(image: Array, scale: float) -> Array:
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _agreement(level: Array) -> Array:
    across, down = cv2.Sobel(level, cv2.CV_32F, 1, 0), cv2.Sobel(level, cv2.CV_32F, 0, 1)
    strength = cv2.magnitude(across, down)
    # An edge counts by its strength against the strongest beside it, which keeps outlines thin.
    nearby = cv2.dilate(strength, _AROUND) + np.float32(0.1 * strength.mean() + 1e-20)
    agreement: Array = cv2.filter2D(across / nearby, -1, _INWARD[0])
    agreement += cv2.filter2D(down / nearby, -1, _INWARD[1])
    return agreement


def _distinct(ovals: list[Oval]) -> list[Oval]:
    kept: list[Oval] = []
    for oval in sorted(ovals, key=lambda oval: -oval.agreement):
        if len(kept) < _MOST_OVALS and not any(_same(oval, other) for other in kept):
            kept.append(oval)
    return kept


def _same(one: Oval, other: Oval) -> bool:
    narrow, wide = sorted((one.width, other.width))
    return bool(np.hypot(one.x - other.x, one.y - other.y) < wide / 2) and wide < 1.8 * narrow


def _inward_normals() -> Array:
    """Along the outline, but for the bottom, where the neck hides it."""
    y, x = np.mgrid[-9:10, -7:8] / (_OVAL_WIDTH_PX / 2)
    radius = np.hypot(x, y / _HEIGHT_TO_WIDTH)
    weights = (np.abs(radius - 1) < 0.1) * (y < 0.7 * _HEIGHT_TO_WIDTH)
    normals = -np.stack([x, y / _HEIGHT_TO_WIDTH**2])
    normals *= weights / weights.sum() / np.maximum(np.hypot(*normals), 1e-9)
    return np.asarray(normals, np.float32)


_INWARD = _inward_normals()
_AROUND = np.ones((5, 5), np.uint8)
