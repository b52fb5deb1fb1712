"""A field cut into square patches, which is how it is stored and compared."""

from dataclasses import dataclass

import numpy as np

from edged.traits.thermal_face.field import CELLS, CHANNELS, LEVELS
from edged.vision.arrays import Array
from edged.vision.jit import kernel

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
