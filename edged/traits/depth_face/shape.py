"""A face's shape as it is stored: a byte of height and a byte of weight a cell."""

from collections.abc import Sequence

import numpy as np

from edged.traits.contract import Arrays, Features, Template
from edged.traits.depth_face import generic_face
from edged.traits.depth_face.face import Face
from edged.vision.arrays import Array

HEIGHT_STEP_MM = 0.25
FULL_WEIGHT = 255
STORED = np.isfinite(generic_face.RELIEF)  # the cells that are stored, in reading order


def shape_features(face: Face) -> Features:
    return Features(packed(face.heights_mm, face.weights), face.quality, face.advice)


def packed(heights_mm: Array, weights: Array) -> Arrays:
    steps = np.clip(np.rint(heights_mm[STORED] / HEIGHT_STEP_MM), -127, 127)
    return {
        "heights": steps.astype(np.int8),
        "weights": np.rint(weights[STORED] * FULL_WEIGHT).astype(np.uint8),
    }


def unpacked(shape: Template) -> tuple[Array, Array]:
    """Maps of height in millimetres and of weight."""
    heights_mm, weights = np.zeros((2, *STORED.shape), np.float32)
    heights_mm[STORED] = shape["heights"] * HEIGHT_STEP_MM
    weights[STORED] = shape["weights"] / FULL_WEIGHT
    return heights_mm, weights


def stacked(shapes: Sequence[Template]) -> Arrays:
    return {name: np.array([shape[name] for shape in shapes]) for name in ("heights", "weights")}
