"""Whether a warm oval is a face, rather than a lamp, a mug or another sensor's picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.thermal_face.head import Head, head_radius, silhouette
from edged.traits.thermal_face.smoothing import blur_within
from edged.vision.arrays import Array
from edged.vision.regions import disc

_HEAD_PX = 32
_SIZE = (48, 60)
_RADIUS = head_radius(_HEAD_PX, _SIZE)
_UPPER = (np.arange(_SIZE[1]) < 0.65 * _SIZE[1])[:, np.newaxis]

_LEAST_OVALNESS = 0.72
_LEAST_SHARPNESS = 0.08
_LEAST_PATTERN = 0.004
_LEAST_SYMMETRY = 0.18
_MOST_GRAIN = 0.85


@dataclass(frozen=True)
class Likeness:
    agreement: float  # of the edges with an oval
    ovalness: float  # overlap of the outline with a typical head's
    sharpness: float  # of the outline: the share of the step to the surroundings in a pixel
    pattern: float  # of warmth within the outline, against the step down to the surroundings
    symmetry: float  # correlation of that pattern with its mirror image
    grain: float  # pixel-to-pixel roughness, against the pattern

    @property
    def overall(self) -> float:
        return self.agreement * self.ovalness * (0.5 + self.symmetry) / 1.5

    @property
    def is_clear(self) -> bool:
        return self.overall > 0.45

    @property
    def is_face(self) -> bool:
        return (
            self.ovalness > _LEAST_OVALNESS
            and self.overall > 0.2
            and self.sharpness > _LEAST_SHARPNESS
            and self.pattern > _LEAST_PATTERN
            and self.symmetry > _LEAST_SYMMETRY
            and self.grain < _MOST_GRAIN
        )


def likeness(warmth: Array, head: Head, agreement: float) -> Likeness:
    view = head.view(warmth, _HEAD_PX, _SIZE)
    mask = silhouette(view, _HEAD_PX)
    oval = _RADIUS < 1
    ovalness = (mask & oval & _UPPER).sum() / ((mask | oval) & _UPPER).sum()
    inner = (cv2.erode(mask.astype(np.uint8), disc(2)) > 0) & (_RADIUS < 0.85)
    if not inner.any():
        return Likeness(agreement, ovalness, 0, 0, 0, 0)
    rim = mask & (cv2.erode(mask.astype(np.uint8), disc(1)) == 0) & _UPPER
    slopes = np.hypot(*np.gradient(view))
    sharpness = float(np.median(slopes[rim])) if rim.any() else 0
    fine, coarse = (blur_within(view, inner, sigma) for sigma in (0.8, 2.5))
    pattern = (fine - coarse) * inner
    # Any warm ball cools towards its rim; a face has a pattern beyond that.
    rings = (_RADIUS * 12).astype(int)[inner]
    ring_means = np.bincount(rings, pattern[inner]) / np.maximum(np.bincount(rings), 1)
    pattern[inner] -= ring_means[rings]
    energy = float((pattern**2).sum()) + 1e-12
    mirrored = max((pattern * np.roll(pattern[:, ::-1], by, axis=1)).sum() for by in range(-6, 7))
    grain = np.sqrt(((view - fine)[inner] ** 2).sum() / energy)
    return Likeness(
        agreement,
        ovalness,
        sharpness,
        float(np.median(np.abs(pattern[inner]))),
        float(mirrored) / energy,
        grain,
    )
