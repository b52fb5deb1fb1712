"""Decides how much of a video is kept, and in what form, for files and folders alike."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensors import limits
from sensors.errors import BadRecording
from sensors.formats.image import has_colour


def check_length(frames: int) -> None:
    if frames > limits.VIDEO_FRAMES:
        raise BadRecording(f"more than {limits.VIDEO_FRAMES:,} frames; cut it down to one walk")


def kept_size(width: float, height: int, frames: int) -> tuple[int, int]:
    allowed = min(limits.KEPT_FRAME_PIXELS, limits.KEPT_VIDEO_PIXELS / frames)
    scale = min(1, math.sqrt(allowed / (width * height)))
    return max(1, int(width * scale)), max(1, int(height * scale))


def stack(frames: list[NDArray[Any]]) -> NDArray[Any]:
    """Returns the frames as one array: RGB where any has colour, otherwise grey."""
    if any(map(has_colour, frames)):
        return np.stack([each if each.ndim == 3 else np.dstack([each] * 3) for each in frames])
    return np.stack([each[..., 0] if each.ndim == 3 else each for each in frames])
