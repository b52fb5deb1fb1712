"""Defines a run of frames from one sensor, however it was stored."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # every command loads this to check its config, and numpy is slow to import
    from numpy.typing import NDArray


class Medium(StrEnum):
    """Names what the frames of a recording are."""

    IMAGE = "image"
    VIDEO = "video"
    SKELETON = "skeleton"


@dataclass(frozen=True)
class Recording:
    """Holds frames along the first axis of an array.

    Images and video are (n, height, width) in the source's own type and units, or
    (n, height, width, 3) RGB. Skeletons are (n, joint, 3) float32 in the order of
    `sensors.joints.Joint`: metres, y up, NaN where a joint was lost.
    """

    frames: "NDArray[Any]"
    times_s: "NDArray[Any] | None" = None  # from the first frame; None where the source has none
    focal_px: float | None = None  # of a depth camera, where the source says
