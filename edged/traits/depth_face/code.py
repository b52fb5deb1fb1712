"""A short vector for a face's shape, by which a large gallery is shortlisted."""

import cv2
import numpy as np

from edged.traits.contract import Template
from edged.traits.depth_face import generic_face
from edged.traits.depth_face.overlay import STEADINESS
from edged.traits.depth_face.shape import STORED, unpacked
from edged.vision.arrays import Array
from edged.vision.relief import beneath

_BLOCKS = 18  # across the map
_LEAST_WEIGHT = 0.1  # a block seen less than this fades to the generic face
_FARTHEST_MM = 12


def _pooled(image: Array) -> Array:
    """Block means, with each block added to its mirror image so that one cheek serves for both."""
    blocks = cv2.resize(image, (_BLOCKS, _BLOCKS), interpolation=cv2.INTER_AREA)
    folded: Array = (blocks + blocks[:, ::-1])[:, : _BLOCKS // 2] / 2
    return folded


def _on_map(values: Array) -> Array:
    image = np.zeros(STORED.shape, np.float32)
    image[STORED] = values
    return image


_USED = _pooled(generic_face.oval(68, -115, 75).astype(np.float32)) > 0.5
_IMPORTANCE = _pooled(_on_map(STEADINESS))[_USED]


def _pose_axes() -> Array:
    """How the code changes as a face rises, advances and nods."""
    points = generic_face.POINTS[STORED]
    slopes = np.nan_to_num([beneath(generic_face.RELIEF, *point)[1:] for point in points])
    changes = (slopes[:, 1], slopes[:, 2], np.cross(points, slopes)[:, 0])
    columns = [_pooled(_on_map(change))[_USED] * _IMPORTANCE for change in changes]
    return np.linalg.qr(np.stack(columns, axis=1))[0]


_POSE_AXES = _pose_axes()


def shape_code(shape: Template) -> Array:
    heights_mm, weights = unpacked(shape)
    sums = _pooled(np.clip(heights_mm, -_FARTHEST_MM, _FARTHEST_MM) * weights)
    code = (sums / np.maximum(_pooled(weights), _LEAST_WEIGHT))[_USED] * _IMPORTANCE
    return np.asarray(code - _POSE_AXES @ (code @ _POSE_AXES), np.float32)
