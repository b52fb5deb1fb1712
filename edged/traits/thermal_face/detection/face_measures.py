"""Tells a face from other warm ovals, such as a lamp, a mug or another sensor's picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.head import Head, head_radius, silhouette, skin_like
from edged.traits.thermal_face.detection.mirror_line import mirror_sums
from edged.traits.thermal_face.detection.warmth import blur_within
from edged.vision.arrays import Array
from edged.vision.gradients import differences
from edged.vision.regions import disc

_HEAD_PX = 32
_SIZE = (48, 60)
_RADIUS = head_radius(_HEAD_PX, _SIZE)
_DOWN = np.linspace(-0.5, 0.5, _SIZE[1])[:, np.newaxis] * _SIZE[1] / _HEAD_PX  # head widths
_ABOVE_JAW = _DOWN < 0.28
_ABOVE_CROWN = (_RADIUS > 1.15) & (_RADIUS < 1.45) & (_DOWN < -0.45)
_CLOSE_UP = (96, (64, 80))  # head width and size of the view in which grain shows


@dataclass(frozen=True)
class FaceMeasures:
    """Holds the measures by which a warm oval is taken for a face."""

    agreement: float  # of the frame's edges with an oval
    ovalness: float  # overlap of the silhouette with a typical head's
    headroom: float  # share of the space above the crown that is not as warm as skin
    sharpness: float  # of the outline: the share of the step to the surroundings in a pixel
    pattern: float  # of warmth on the skin, against that step
    symmetry: float  # correlation of the pattern with its mirror image
    grain: float  # fine roughness, such as speckle or ridges, against the pattern

    @property
    def flatness(self) -> float:
        """Returns how evenly the surface glows to its outline, which reflecting ones do not."""
        return self.sharpness / (self.pattern + 1e-9)

    @property
    def overall(self) -> float:
        return self.agreement * self.ovalness * (0.5 + self.symmetry) / 1.5

    @property
    def is_clear(self) -> bool:
        return self.overall > params.CLEAR_FACE

    @property
    def outliers(self) -> int:
        """Counts one for a measure outside its usual range, and two outside its possible one."""
        return sum(
            not low <= getattr(self, name) <= high
            for name, ranges in params.FACE_RANGES.items()
            for low, high in ranges
        )

    @property
    def is_face(self) -> bool:
        """Returns whether the oval is unusual in at most one way."""
        return self.outliers < 2


def measure_face(warmth: Array, head: Head, agreement: float) -> FaceMeasures | None:
    """Returns the head's measures, or None if it shows no bare skin or no outline."""
    view = head.view(warmth, _HEAD_PX, _SIZE)
    mask, oval = silhouette(view, _HEAD_PX), _RADIUS < 1
    inner = _eroded(mask, 2) & (_RADIUS < 0.85)
    bare = inner & _eroded(view > 0.5, 2)
    rim = mask & ~_eroded(mask, 1) & _ABOVE_JAW
    if not bare.any() or not rim.any():
        return None
    pattern = _median(np.abs(_detail(view, bare)[bare]))
    roughness = _roughness(head.view(warmth, *_CLOSE_UP))
    return FaceMeasures(
        agreement=agreement,
        ovalness=float((mask & oval & _ABOVE_JAW).sum() / ((mask | oval) & _ABOVE_JAW).sum()),
        headroom=1 - float(skin_like(view, 0.6)[_ABOVE_CROWN].mean()),
        sharpness=_median(np.hypot(*(each[rim] for each in differences(view)))) / 2,
        pattern=pattern,
        symmetry=_symmetry(_detail(view, inner), inner),
        grain=roughness / (min(pattern, params.USUAL_PATTERN) + 1e-9),
    )


def _eroded(mask: Array, radius_px: int) -> Array:
    return cv2.erode(mask.astype(np.uint8), disc(radius_px)) > 0


def _detail(view: Array, mask: Array) -> Array:
    detail: Array = (blur_within(view, mask, 0.8) - blur_within(view, mask, 2.5)) * mask
    return detail


def _symmetry(detail: Array, mask: Array) -> float:
    # Any warm ball cools towards its rim; a face has a pattern beyond that.
    rings = (_RADIUS[mask] * 12).astype(int)
    ring_means = np.bincount(rings, detail[mask]) / np.maximum(np.bincount(rings), 1)
    detail[mask] -= ring_means[rings]
    return float(mirror_sums(detail[np.newaxis], 10).max() / ((detail**2).sum() + 1e-12))


def _roughness(close_up: Array) -> float:
    return _median(np.abs(close_up - cv2.GaussianBlur(close_up, (0, 0), 1.5)))


def _median(values: Array) -> float:
    """Returns the upper median, several times quicker than `np.median` on so few values."""
    return float(np.sort(values, axis=None)[values.size // 2])
