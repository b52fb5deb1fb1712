"""Brings silhouettes to one size and place, facing one way."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.gait import parameters as params
from edged.traits.gait.track import MORE_THAN_ONE, NO_WALKER, Detection
from edged.traits.gait.trend import trend
from edged.vision.arrays import Array

SHAPE = (64, 48)
HEIGHT_PX = 60
_MARGIN_PX = (SHAPE[0] - HEIGHT_PX) // 2
_OVERSAMPLING = 2

# These are rows of a silhouette.
_HEAD, _CHEST, _THIGHS, _SHINS = slice(3, 9), slice(14, 28), slice(36, 46), slice(48, 58)


@dataclass(frozen=True)
class Walk:
    """Holds the normalised silhouettes of one pass, and the view that they show."""

    silhouettes: Array  # (n, *SHAPE), 0 to 1; a profile faces right
    fine: Array  # the same at twice the size, 0 to 255
    frames: Array  # where each lay in the recording
    in_profile: bool
    reversed: bool  # walking to the left, or away
    height_px: float  # in the recording


def normalise(detections: list[Detection]) -> Walk:
    frames = np.array([detection.frame for detection in detections])
    heights = np.array([detection.height for detection in detections])
    centroids = np.array([_centroid_x(detection) for detection in detections])
    middles = trend(frames, centroids, params.STEADYING_FRAMES, 0.03 * heights)
    fine = np.stack([_place(*each) for each in zip(detections, middles, strict=True)])
    shrunk = [cv2.resize(each, SHAPE[::-1], interpolation=cv2.INTER_AREA) for each in fine]
    silhouettes = np.stack(shrunk) * np.float32(1 / 255)
    energy = silhouettes.mean(axis=0)
    travel = float(np.sum(np.diff(middles) / heights[1:]))
    crosses = abs(travel) > params.CLEAR_TRAVEL
    legs_swing = _spread_x(energy[_SHINS]) > params.PROFILE_SWING * _spread_x(energy[_CHEST])
    in_profile = crosses or legs_swing
    _check_is_one_person(energy, in_profile)

    if not in_profile:
        backwards = heights[-1] < heights[0]
    elif crosses:
        backwards = travel < 0
    else:  # knees bend one way, so on average the shins trail the thighs
        backwards = _mean_x(energy[_SHINS]) > _mean_x(energy[_THIGHS])
    if in_profile and backwards:
        silhouettes, fine = silhouettes[..., ::-1], fine[..., ::-1]
    return Walk(silhouettes, fine, frames, in_profile, bool(backwards), float(np.median(heights)))


def body_axis(walk: Walk) -> float:
    """Returns the column of `fine` between head and legs, which a bag does not move."""
    energy = walk.silhouettes.mean(axis=0)
    middle = (_mean_x(energy[_HEAD]) + _mean_x(energy[_THIGHS.start :])) / 2
    return (middle + 0.5) * _OVERSAMPLING - 0.5


def _centroid_x(detection: Detection) -> float:
    moments = cv2.moments(detection.mask)
    return detection.left + moments["m10"] / moments["m00"]


def _place(detection: Detection, middle: float) -> Array:
    rows, columns = SHAPE
    step = detection.height / (HEIGHT_PX * _OVERSAMPLING)
    left = middle - detection.left - step * (columns * _OVERSAMPLING - 1) / 2
    top = detection.crown - detection.top - 0.5 - step * (_MARGIN_PX * _OVERSAMPLING - 0.5)
    return cv2.warpAffine(
        detection.mask * np.uint8(255),
        np.array([[step, 0, left], [0, step, top]]),
        (columns * _OVERSAMPLING, rows * _OVERSAMPLING),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    )


def _check_is_one_person(energy: Array, in_profile: bool) -> None:
    # A uniform band has a spread of its width over √12.
    if _spread_x(energy[_CHEST] ** 2) * np.sqrt(12) > params.WIDEST_CHEST_PX[in_profile]:
        raise Unusable(f"the figure is too wide: a large load, or {MORE_THAN_ONE}")
    widths = energy.sum(axis=1)
    if not 0 < widths[_HEAD].mean() < 0.8 * widths.max():
        raise Unusable(NO_WALKER)


def _mean_x(image: Array) -> float:
    columns = image.sum(axis=0, dtype=np.float32)
    return float(columns @ np.arange(len(columns)) / max(columns.sum(), 1e-6))


def _spread_x(image: Array) -> float:
    columns = image.sum(axis=0)
    offsets = np.arange(len(columns)) - _mean_x(image)
    return float(np.sqrt(columns @ offsets**2 / max(columns.sum(), 1e-6)))
