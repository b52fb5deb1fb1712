"""The Kinect paper's four descriptions of a portrait.

Histograms are stored as square roots, so that Euclidean distance is Hellinger's.
"""

import numpy as np

from edged.traits.depth_face.textures import (
    LPQ_CODES,
    UNIFORM_LBP_CODES,
    block_histograms,
    lpq,
    uniform_lbp,
)
from edged.vision.arrays import Array
from edged.vision.gradients import gradient_histograms, normalised_blocks
from edged.vision.subspace import Subspace, pca, unchanged

_LBP_RADIUS_PX = 2
_LBP_BLOCKS = (7, 6)
_LPQ_WINDOW_PX = 7
_LPQ_BLOCKS = (4, 4)  # fewer, as there are more codes to count
_HOG_CELL_PX = 6
_HOG_BINS = 12  # over a whole turn: a rise is not a fall
_EIGENFACES = 40
_LEAST_PORTRAITS = 10


def binary_patterns(portrait: Array) -> Array:
    codes = uniform_lbp(portrait, _LBP_RADIUS_PX)
    return np.sqrt(block_histograms(codes, UNIFORM_LBP_CODES, _LBP_BLOCKS))


def oriented_gradients(portrait: Array) -> Array:
    return normalised_blocks(gradient_histograms(portrait, _HOG_CELL_PX, _HOG_BINS, signed=True))


def local_phases(portrait: Array) -> Array:
    return np.sqrt(block_histograms(lpq(portrait, _LPQ_WINDOW_PX), LPQ_CODES, _LPQ_BLOCKS))


def depths(portrait: Array) -> Array:
    return portrait


def eigenfaces(rows: Array, labels: Array) -> Subspace:
    """In the span of a few portraits a stranger can land on anyone, so those are compared whole."""
    if len(rows) < _LEAST_PORTRAITS:
        return unchanged(rows, labels)
    return pca(rows, labels, components=_EIGENFACES)
