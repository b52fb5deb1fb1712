"""Finds what moves in each frame, from camera video or from ready silhouettes."""

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.gait import parameters as params
from edged.traits.gait.background import foreground
from edged.vision.arrays import Array, to_bytes

_PROBED_PIXELS = 20_000


def moving_masks(frames: Array) -> tuple[Array, bool]:
    """Returns masks of 0 and 1, and whether a background had to be learnt for them."""
    if len(frames) < params.LEAST_FRAMES:
        raise Unusable(f"only {len(frames)} frames; record at least two full steps")
    if frames.shape[1] < params.LEAST_HEIGHT_PX or frames.shape[2] < params.LEAST_HEIGHT_PX // 2:
        raise Unusable("the frames are too small to show a walker")
    if frames.dtype != np.uint8:
        frames = to_bytes(frames)
    probed = np.linspace(0, np.prod(frames.shape[:3]) - 1, _PROBED_PIXELS).astype(int)
    grey, tones = frames, frames[np.unravel_index(probed, frames.shape[:3])]
    if frames.ndim == 4:  # coloured silhouettes may not show in every channel
        channel = max(range(frames.shape[3]), key=lambda each: np.ptp(tones[:, each]))
        grey, tones = frames[..., channel], tones[:, channel]
    low, high = int(tones.min()), int(tones.max())
    dark = np.mean(tones <= low + params.TONE_SPREAD * (high - low))
    bright = np.mean(tones >= high - params.TONE_SPREAD * (high - low))
    if dark + bright < params.TWO_TONE_SHARE:
        return np.stack([cv2.medianBlur(mask, 3) for mask in foreground(frames)]), True
    middle = (low + high) // 2
    masks: Array = grey > middle if dark >= bright else grey <= middle
    return masks.view(np.uint8), False
