"""A short vector for the shortlist: where vessels lie around the optic disc, and how they slant."""

import numpy as np

from edged.traits.retina.centrelines import Centrelines
from edged.vision.arrays import Array, unit_length

_RINGS_PX = np.array([35, 62, 92, 128], np.float32)
_RING_WIDTH_PX = 16
_SECTORS = np.linspace(-np.pi, np.pi, 32, endpoint=False)
_SECTOR_WIDTH = 0.12  # radians: the roll between visits, and the error of the disc's centre
_TREND_WIDTH = 0.35  # radians: broader structure is much the same in every eye
_HALF_WEIGHT_RANK = 400  # the surest points are the ones that repeat


def tree_code(vessels: Centrelines, disc_xy: Array) -> Array:
    offsets = (vessels.xy - disc_xy) @ np.array([1, 1j])
    bearings = np.angle(offsets)
    slant = np.sin(2 * (vessels.angles - bearings))
    weights = 1 / (1 + (np.arange(len(offsets)) / _HALF_WEIGHT_RANK) ** 2)
    rings = weights * _bell(np.abs(offsets) - _RINGS_PX[:, np.newaxis], _RING_WIDTH_PX)
    apart = np.abs(bearings[:, np.newaxis] - _SECTORS)
    apart = np.minimum(apart, 2 * np.pi - apart)
    sectors = _bell(apart, _SECTOR_WIDTH) - _bell(apart, _TREND_WIDTH)
    code = np.concatenate([rings, rings * slant]) @ sectors
    # Saturates at about the typical value, so that no single trunk decides.
    return unit_length(np.tanh(unit_length(code.ravel()) * np.sqrt(code.size))).astype(np.float32)


def _bell(offsets: Array, width: float) -> Array:
    bell: Array = np.exp(-0.5 * np.square(offsets / width, dtype=np.float32)) / width
    return bell
