"""Extracts the `default` method's features: a grid of how the warmth slopes and bends.

The grid is cut into square patches, which is how it is stored and compared.
"""

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.skin import SIZE, Skin
from edged.traits.thermal_face.smoothing import blur_within
from edged.vision.arrays import Array
from edged.vision.gradients import differences, gradient_histograms

CELLS = (SIZE[0] // 4, SIZE[1] // 4)  # columns, rows; a head is 16 cells wide
_HALF_SIZE = (SIZE[0] // 2, SIZE[1] // 2)
_BINS = 6
LEVELS = 32  # to a unit in the stored bytes
# The columns are the orthonormal ways in which a histogram can depart from a flat one.
_DEPARTURES = np.linalg.qr(np.eye(_BINS) - 1 / _BINS)[0][:, :-1].astype(np.float32)
CHANNELS = _DEPARTURES.shape[1] + 3


def warmth_field(skin: Skin) -> Array:
    """Returns the int8 field (rows, columns, channels), whatever the camera's gain and offset."""
    smooth = _halved(blur_within(skin.warmth, skin.bare, params.BLUR_PX))
    bare = _halved(skin.bare)
    votes = gradient_histograms(smooth, 1, _BINS, signed=True, weights=bare)
    slopes = np.sqrt(cv2.GaussianBlur(votes, (0, 0), params.POOLING_PX)) @ _DEPARTURES
    slopes -= cv2.GaussianBlur(slopes, (0, 0), params.SHADING_PX)
    across, down = differences(smooth)
    (bend_x, twist), (_, bend_y) = differences(across), differences(down)
    bends = np.dstack([bend_x, np.float32(np.sqrt(2)) * twist, bend_y])
    field = np.dstack([_evened(slopes, bare), _evened(bends, bare)])
    cells = cv2.resize(field, CELLS, interpolation=cv2.INTER_LINEAR)
    return np.asarray(np.rint(cells * LEVELS).clip(-127, 127), np.int8)


def _halved(image: Array) -> Array:
    return cv2.resize(image.astype(np.float32), _HALF_SIZE, interpolation=cv2.INTER_AREA)


def _evened(channels: Array, bare: Array) -> Array:
    channels = channels * bare[..., np.newaxis]
    energy = np.einsum("ijk,ijk->ij", channels, channels)
    floor = params.CONTRAST_FLOOR * energy.sum() / (bare.sum() + 1e-6) + 1e-20
    nearby = cv2.GaussianBlur(energy, (0, 0), params.CONTRAST_PX)
    nearby /= cv2.GaussianBlur(bare, (0, 0), params.CONTRAST_PX) + 1e-3
    evened: Array = channels / np.sqrt(nearby + floor)[..., np.newaxis]
    return evened
