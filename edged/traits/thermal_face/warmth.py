"""A frame of any depth as one float a pixel, higher where warmer."""

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.thermal_face.tuning import LEAST_HEAD_PX
from edged.vision.arrays import Array, to_grey

_COLOURED_LEVELS = 24  # between a pixel's channels; JPEG and video leave less on grey
_MOST_COLOURED_SHARE = 0.1  # room for a camera's logo and cursor
_LARGEST_VALUE = 1e15  # beyond this a float is a no-data mark, and its square overflows


def warmth_of(image: Array) -> Array:
    """Zero at the coldest pixel, which also stands in for pixels without a reading."""
    if min(image.shape[:2]) < LEAST_HEAD_PX:
        raise Unusable(f"a {image.shape[1]}×{image.shape[0]} image is too small to show a face")
    if image.dtype.kind == "f":
        image = np.where(np.abs(image) < np.float32(_LARGEST_VALUE), image, np.nan)
    grey = to_grey(image)
    if image.ndim == 3 and _coloured_share(image) > _MOST_COLOURED_SHARE:
        raise Unusable(
            "the image is in colour, not thermal grey; "
            "set the camera to white-hot or raw output instead of a false-colour palette"
        )
    known = np.isfinite(grey)
    readings = grey[known]
    if not readings.size or readings.min() == readings.max():
        raise Unusable("the thermal image is blank; is the camera's shutter closed?")
    return _without_dead_pixels(np.where(known, grey - readings.min(), np.float32(0)))


def _coloured_share(image: Array) -> float:
    sparse = np.nan_to_num(image[::4, ::4].astype(np.float32))
    return float((np.ptp(sparse, axis=2) > _COLOURED_LEVELS / 255 * sparse.max()).mean())


def _without_dead_pixels(warmth: Array) -> Array:
    """A stuck pixel lies further from its neighbours than the scene's whole range of warmth."""
    median = cv2.medianBlur(warmth, 3)
    return np.where(np.abs(warmth - median) > np.ptp(median) / 2, median, warmth)
