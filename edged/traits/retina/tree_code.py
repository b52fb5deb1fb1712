"""A short vector for the shortlist: where vessels lie around the optic disc, and how they slant."""

import numpy as np

from edged.traits.retina.centrelines import Centrelines
from edged.vision.arrays import Array, unit_length

# Each ring's radius and its number of sectors. The outer ones reach past the macula, which is all
# that a field with the disc at its rim shows.
_RINGS = ((45, 18), (80, 26), (115, 34), (155, 42), (200, 52))
_FOLDED_FROM_PX = 140  # beyond it a photograph seldom shows both sides, so they share their sectors
_RING_WIDTH_PX = 18
_SECTOR_WIDTH = 0.5  # of their spacing: 8 to 12 px, for the roll and the error of the disc's centre
_TREND_WIDTH = 1.5  # broader structure is much the same in every eye
_HALF_WEIGHT_RANK = 400  # the surest points are the ones that repeat


def tree_code(vessels: Centrelines, disc_xy: Array) -> Array:
    offsets = (vessels.xy - disc_xy) @ np.array([1, 1j])
    bearings = np.angle(offsets)
    sureness = 1 / (1 + (np.arange(len(offsets)) / _HALF_WEIGHT_RANK) ** 2)
    weights = np.array([sureness, sureness * np.sin(2 * (vessels.angles - bearings))])
    rings = []
    for radius_px, count in _RINGS:
        apart = np.abs((bearings[:, np.newaxis] * count / (2 * np.pi)) % count - np.arange(count))
        apart = np.minimum(apart, count - apart)
        sectors = _bell(apart, _SECTOR_WIDTH) - _bell(apart, _TREND_WIDTH)
        ring = (weights * _bell(np.abs(offsets) - radius_px, _RING_WIDTH_PX)) @ sectors
        rings.append(sum(np.hsplit(ring, 2)) if radius_px > _FOLDED_FROM_PX else ring)
    code = np.hstack(rings).ravel()
    # Saturates at about the typical value, so that no single trunk decides.
    return unit_length(np.tanh(unit_length(code) * np.sqrt(code.size))).astype(np.float32)


def _bell(offsets: Array, width: float) -> Array:
    bell: Array = np.exp(-0.5 * np.square(offsets / width, dtype=np.float32)) / width
    return bell
