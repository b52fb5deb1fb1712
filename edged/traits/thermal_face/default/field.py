"""Extracts the `default` method's features: a grid of how the warmth slopes and bends.

The grid is cut into square patches, which is how it is stored and compared.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail, roughness
from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.face import find_face
from edged.traits.thermal_face.detection.warmth import blur_within
from edged.traits.thermal_face.quality import assess_quality
from edged.traits.thermal_face.skin import SIZE, Skin, frontal_skin
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.gradients import differences, gradient_histograms
from edged.vision.jit import kernel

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
    field = np.dstack([_contrast_normalised(slopes, bare), _contrast_normalised(bends, bare)])
    cells = cv2.resize(field, CELLS, interpolation=cv2.INTER_LINEAR)
    return np.asarray(np.rint(cells * LEVELS).clip(-127, 127), np.int8)


def _halved(image: Array) -> Array:
    return cv2.resize(image.astype(np.float32), _HALF_SIZE, interpolation=cv2.INTER_AREA)


def _contrast_normalised(channels: Array, bare: Array) -> Array:
    channels = channels * bare[..., np.newaxis]
    energy = np.einsum("ijk,ijk->ij", channels, channels)
    floor = params.CONTRAST_FLOOR * energy.sum() / (bare.sum() + 1e-6) + 1e-20
    nearby = cv2.GaussianBlur(energy, (0, 0), params.CONTRAST_PX)
    nearby /= cv2.GaussianBlur(bare, (0, 0), params.CONTRAST_PX) + 1e-3
    evened: Array = channels / np.sqrt(nearby + floor)[..., np.newaxis]
    return evened


PATCH_CELLS = 4
VALUES = PATCH_CELLS**2 * CHANNELS
FAINT_ENERGY = 0.15 * (PATCH_CELLS * LEVELS) ** 2  # a patch with this much counts half

_COLUMNS, _ROWS = (count // PATCH_CELLS for count in CELLS)
_ON_HEAD = np.ones((_ROWS, _COLUMNS), bool)
_ON_HEAD[:: _ROWS - 1, :: _COLUMNS - 1] = False  # the grid's corners lie outside the oval
CORNERS = PATCH_CELLS * np.argwhere(_ON_HEAD)  # the row and column of each patch's first cell


@dataclass(frozen=True)
class ScaledViews:
    """Holds several views' patches, scaled for correlation."""

    vectors: Array  # (patch, view, value), no longer than 1
    lengths: Array  # (patch, view)

    def averaged(self) -> "ScaledViews":
        """Returns one view, whose product with another is the mean of these views' products."""
        return ScaledViews(*(each.mean(1, keepdims=True) for each in (self.vectors, self.lengths)))


def cut(field: Array) -> Array:
    """Returns the field's patches, as (patch, value)."""
    tiles = field.reshape(_ROWS, PATCH_CELLS, _COLUMNS, -1).swapaxes(1, 2)
    return np.asarray(tiles[_ON_HEAD].reshape(-1, VALUES))


def scaled_views(views: Array) -> ScaledViews:
    """Scales stored views, given as (view, patch, value), for correlation."""
    vectors = np.empty((len(CORNERS), len(views), VALUES), np.float32)
    lengths = np.empty(vectors.shape[:2], np.float32)
    _scale(views, vectors, lengths)
    return ScaledViews(vectors, lengths)


@kernel
def _scale(views: Array, vectors: Array, lengths: Array) -> None:
    for view in range(len(views)):
        for patch in range(views.shape[1]):
            levels, vector, energy = views[view, patch], vectors[patch, view], np.float32(0)
            for i in range(len(vector)):
                vector[i] = levels[i]
                energy += vector[i] * vector[i]
            scale = np.float32(1 / np.sqrt(energy + FAINT_ENERGY))
            lengths[patch, view] = np.sqrt(energy) * scale
            for i in range(len(vector)):
                vector[i] *= scale


def extract_field(sample: Sample, trace: Trace) -> Features:
    """Returns the patches of the face's gradient field."""
    face = find_face(sample, trace)
    skin = frontal_skin(face)
    field = warmth_field(skin)
    trace.picture("seen from the front", lambda: skin.warmth.clip(0.4, 1.2))
    trace.picture("bare skin", lambda: skin.warmth.clip(0.4, 1.2) * skin.bare)
    trace.picture("slopes and bends", lambda: field.transpose(0, 2, 1).reshape(len(field), -1))
    return Features({"patches": cut(field)}, *assess_quality(face, skin))


def _pattern(features: Features) -> float:
    """Returns the field's roughness, less how far the warmth bends one way all over the face.

    It does where blur has left the dome of the head, which is the same for everybody.
    """
    cells = features.arrays["patches"].reshape(-1, PATCH_CELLS, PATCH_CELLS, CHANNELS)
    bends = cells[..., -3:].reshape(-1, 3).astype(np.float32)
    across, _, down = bends.mean(axis=0)
    dome = -float(across + down) / max(float(np.sqrt(3 * np.square(bends).mean())), 1)
    return roughness(cells, axes=(1, 2)) - params.DOME_WEIGHT * max(dome - params.USUAL_DOME, 0)


DETAIL = Detail(_pattern, 1.15, 0.6, 0.22, "the face is blurred; focus and clean the lens")
