"""Computes the Kinect paper's four descriptors of a cropped, frontal depth image.

Histograms are stored as square roots, so that Euclidean distance is Hellinger's.
"""

import numpy as np

from edged.traits.depth_face import parameters as params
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


def binary_patterns(portrait: Array) -> Array:
    codes = uniform_lbp(portrait, params.LBP_RADIUS_PX)
    return np.sqrt(block_histograms(codes, UNIFORM_LBP_CODES, params.LBP_BLOCKS))


def oriented_gradients(portrait: Array) -> Array:
    return normalised_blocks(
        gradient_histograms(portrait, params.HOG_CELL_PX, params.HOG_BINS, signed=True)
    )


def local_phases(portrait: Array) -> Array:
    return np.sqrt(
        block_histograms(lpq(portrait, params.LPQ_WINDOW_PX), LPQ_CODES, params.LPQ_BLOCKS)
    )


def depths(portrait: Array) -> Array:
    return portrait


def eigenfaces(rows: Array, labels: Array) -> Subspace:
    """Returns the portraits' PCA, unless they are so few that an impostor could land on anyone."""
    if len(rows) < params.LEAST_PORTRAITS:
        return unchanged(rows, labels)
    return pca(rows, labels, components=params.EIGENFACES)
