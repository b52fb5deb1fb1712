"""What surrounds a minutia, seen from the minutia, so the same at any rotation."""

import numpy as np

from edged.traits.footprint.ridges import PERIOD_PX, Ridges
from edged.vision.arrays import Array, unit_length

# Rings of places, as radius in periods and number, about two periods apart each way.
_RINGS = ((2.2, 6), (4.4, 11), (6.8, 15))
_PLACES = np.concatenate([r * np.exp(2j * np.pi * np.arange(n) / n) for r, n in _RINGS])
_SPREAD = 1.2  # periods over which a neighbour counts at a place
_FLOW_WEIGHT = 0.8  # beside 1 for the neighbours


def sightings(points: Array) -> tuple[Array, Array]:
    """From each minutia (a row), where each other one lies, as x + iy, and how it is turned."""
    centres, headings = _as_complex(points)
    angles = points[:, 2].astype(float)
    seen = (centres - centres[:, np.newaxis]) / headings[:, np.newaxis]
    return seen, angles - angles[:, np.newaxis]


def neighbours(points: Array) -> Array:
    """At each place, the headings of the minutiae near it."""
    seen, turns = sightings(points)
    near = (seen != 0) & (np.abs(seen) < _RINGS[-1][0] + 3 * _SPREAD)
    owner = np.nonzero(near)[0]
    weights = np.exp(-0.5 * np.square(np.abs(seen[near][:, np.newaxis] - _PLACES) / _SPREAD))
    sums = np.zeros((len(points), len(_PLACES)), complex)
    np.add.at(sums, owner, weights * np.exp(1j * turns[near])[:, np.newaxis])
    return unit_length(sums.view(float))


def neighbours_and_flow(points: Array, ridges: Ridges) -> Array:
    """Adds how far the ridges at each place turn from the minutia's own direction."""
    centres, headings = _as_complex(points)
    places = (centres[:, np.newaxis] + headings[:, np.newaxis] * _PLACES) * PERIOD_PX
    y = np.clip(places.imag, 0, ridges.mask.shape[0] - 1).astype(int)
    x = np.clip(places.real, 0, ridges.mask.shape[1] - 1).astype(int)
    doubled = -np.exp(2j * ridges.normals[y, x]) / np.square(headings[:, np.newaxis])
    turns = ((doubled - 1) * ridges.mask[y, x]).view(float)
    # Parallel ridges stay near zero: scaled up, their noise would pass for a pattern.
    turns /= np.sqrt(np.square(turns).sum(axis=1, keepdims=True) + 1)
    return np.hstack([neighbours(points), _FLOW_WEIGHT * turns])


def _as_complex(points: Array) -> tuple[Array, Array]:
    x, y, angles = points.astype(float).T
    return x + 1j * y, np.exp(1j * angles)
