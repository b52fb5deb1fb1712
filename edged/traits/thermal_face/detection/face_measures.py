"""Tells a face from other warm shapes, such as a lamp, a chest or another sensor's picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.eyes import Eyes
from edged.traits.thermal_face.detection.head import Head, head_grid, head_radius, silhouette
from edged.traits.thermal_face.detection.warmth import upper_median
from edged.vision.arrays import Array
from edged.vision.regions import disc

_HEAD_PX = 32
_SIZE = (48, 68)
_X, _Y = head_grid(_HEAD_PX, _SIZE)
_ABOVE_JAW = _Y < 0.3
_BESIDE = (head_radius(_HEAD_PX, _SIZE) > 1.25) & (np.abs(_Y) < 0.3)
_ABOVE_CROWN = (np.abs(_X) < 0.13) & (_Y < -0.85)
_CLOSE_UP = (96, (64, 80))  # head width and size of the view in which grain shows


@dataclass(frozen=True)
class FaceMeasures:
    """Holds the measures by which a warm shape is taken for a face."""

    likeness: float  # to a usual face or a pair of lenses
    pattern: float  # of warmth on the skin
    grain: float  # fine roughness, such as speckle or ridges, in warmth
    sharpness: float  # of the outline: the step in warmth across it
    warm_beside: float  # share of the space beside the cheeks that is as warm as skin
    warm_above: float  # the same above the crown, where a chest has a head

    @property
    def is_clear(self) -> bool:
        return self.likeness >= params.CLEAR_LIKENESS and self._is_possible

    @property
    def is_face(self) -> bool:
        """Returns whether the shape is clearly a face, or may be one and has a skin's texture."""
        if self.is_clear:
            return True
        is_soft = self.sharpness < params.SOFT_OUTLINE
        least_pattern = params.LEAST_SOFT_PATTERN if is_soft else params.LEAST_PATTERN
        return (
            self._is_possible
            and self.likeness >= params.LEAST_LIKENESS
            and self.pattern - 2 * self.grain >= least_pattern
            and self.sharpness <= params.MOST_SHARPNESS_TO_PATTERN * self.pattern
        )

    @property
    def _is_possible(self) -> bool:
        return (
            params.LEAST_GRAIN <= self.grain <= params.MOST_GRAIN
            and self.sharpness >= params.LEAST_SHARPNESS
            and self.sharpness >= params.LEAST_SHARPNESS_TO_PATTERN * self.pattern
            and self.warm_beside <= params.MOST_WARM_BESIDE
        )


def measure_face(warmth: Array, head: Head, eyes: Eyes) -> FaceMeasures:
    """Returns the measures of a head as its silhouette placed it."""
    view, close_up = head.view(warmth, _HEAD_PX, _SIZE), head.view(warmth, *_CLOSE_UP)
    outline = cv2.morphologyEx(
        silhouette(view, _HEAD_PX).astype(np.uint8), cv2.MORPH_GRADIENT, disc(1)
    )
    steps = cv2.morphologyEx(view, cv2.MORPH_GRADIENT, disc(1))[(outline > 0) & _ABOVE_JAW]
    warm = view > params.WARMEST_COVER
    return FaceMeasures(
        likeness=eyes.likeness,
        pattern=eyes.pattern,
        grain=upper_median(np.abs(close_up - cv2.GaussianBlur(close_up, (0, 0), 1.5))),
        sharpness=upper_median(steps),
        warm_beside=float(warm[_BESIDE].mean()),
        warm_above=float(warm[_ABOVE_CROWN].mean()),
    )
