"""Computes the Kinect paper's four descriptors of a cropped, frontal depth image.

Histograms are stored as square roots, so that Euclidean distance is Hellinger's.
"""

import cv2
import numpy as np

from edged.traits.depth_face import generic_face
from edged.traits.depth_face import parameters as params
from edged.traits.depth_face.frontal_face import FrontalFace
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

_REFINEMENTS = 4
# 56 × 48 pixels, from the forehead to the lips, in the face's axes.
_Y, _X = np.mgrid[-36:20, -23.5:24].astype(np.float32) * params.PORTRAIT_PIXEL_MM
_Y += generic_face.NOSE_TIP[1]
_GENERIC = np.nan_to_num(generic_face.RELIEF, nan=float(np.nanmin(generic_face.RELIEF)))


def portrait(face: FrontalFace) -> Array:
    """Returns an image of millimetres behind the middle of the face, without perspective."""
    relief = _GENERIC + _filled(face.heights_mm, face.weights)
    middle = (len(relief) - 1) / 2
    # A pixel's direction depends on its radius, and its radius on its direction.
    radius = np.full(_X.shape, relief.mean(), np.float32)
    for _ in range(_REFINEMENTS):
        columns, rows = middle * (1 + _X / radius), middle * (1 + _Y / radius)
        radius = cv2.remap(relief, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    depth_mm = -np.sqrt(np.maximum(radius**2 - _X**2 - _Y**2, 0))
    centred: Array = depth_mm - np.median(depth_mm)
    return centred


def _filled(heights_mm: Array, weights: Array) -> Array:
    """Fills what was not seen from the other side of the face, or else from its surroundings."""
    borrowed = weights[:, ::-1] * (1 - weights) ** 2
    sums, shares = heights_mm * weights + heights_mm[:, ::-1] * borrowed, weights + borrowed
    near_sums, near_shares = (
        cv2.GaussianBlur(each, (0, 0), params.FILL_CELLS) for each in (sums, shares)
    )
    filled: Array = (sums + 0.1 * near_sums) / (shares + 0.1 * near_shares + 1e-4)
    return filled


def binary_patterns(portrait: Array) -> Array:
    codes = uniform_lbp(portrait, params.LBP_RADIUS_PX)
    return np.sqrt(block_histograms(codes, UNIFORM_LBP_CODES, params.LBP_BLOCKS))


def oriented_gradients(portrait: Array) -> Array:
    cells = gradient_histograms(portrait, params.HOG_CELL_PX, params.HOG_BINS, signed=True)
    return normalised_blocks(cells)


def local_phases(portrait: Array) -> Array:
    codes = lpq(portrait, params.LPQ_WINDOW_PX)
    return np.sqrt(block_histograms(codes, LPQ_CODES, params.LPQ_BLOCKS))


def depths(portrait: Array) -> Array:
    return portrait


def eigenfaces(rows: Array, labels: Array) -> Subspace:
    """Returns the portraits' PCA, unless they are so few that an impostor could land on anyone."""
    if len(rows) < params.LEAST_PORTRAITS:
        return unchanged(rows, labels)
    return pca(rows, labels, components=params.EIGENFACES)
