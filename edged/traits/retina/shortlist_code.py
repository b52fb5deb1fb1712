"""Computes the shortlist code: where vessels lie around the optic disc, and how they slant."""

import numpy as np

from edged.traits.retina import parameters as params
from edged.traits.retina.centrelines import Centrelines
from edged.vision.arrays import Array, unit_length

_SECTORS = np.linspace(-np.pi, np.pi, 32, endpoint=False)


def shortlist_code(vessels: Centrelines, disc_xy: Array) -> Array:
    offsets = (vessels.xy - disc_xy) @ np.array([1, 1j])
    bearings = np.angle(offsets)
    slant = np.sin(2 * (vessels.angles - bearings))
    weights = 1 / (1 + (np.arange(len(offsets)) / params.HALF_WEIGHT_RANK) ** 2)
    rings = weights * _bell(np.abs(offsets) - params.RINGS_PX[:, np.newaxis], params.RING_WIDTH_PX)
    apart = np.abs(bearings[:, np.newaxis] - _SECTORS)
    apart = np.minimum(apart, 2 * np.pi - apart)
    sectors = _bell(apart, params.SECTOR_WIDTH) - _bell(apart, params.TREND_WIDTH)
    code = np.concatenate([rings, rings * slant]) @ sectors
    # Saturates at about the typical value, so that no single trunk decides.
    return unit_length(np.tanh(unit_length(code.ravel()) * np.sqrt(code.size))).astype(np.float32)


def _bell(offsets: Array, width: float) -> Array:
    bell: Array = np.exp(-0.5 * np.square(offsets / width, dtype=np.float32)) / width
    return bell
