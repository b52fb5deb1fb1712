"""What surrounds a minutia, seen from the minutia, so the same at any rotation."""

import numpy as np

from edged.traits.footprint import parameters as tuned
from edged.traits.footprint.ridges import PERIOD_PX, Ridges
from edged.vision.arrays import Array, unit_length

_PLACES = np.concatenate([r * np.exp(2j * np.pi * np.arange(n) / n) for r, n in tuned.RINGS])


def sightings(points: Array) -> tuple[Array, Array]:
    """Returns, in a row for each minutia, where the others lie as x + iy and how they turn."""
    centres, headings = _as_complex(points)
    angles = points[:, 2].astype(float)
    seen = (centres - centres[:, np.newaxis]) / headings[:, np.newaxis]
    return seen, angles - angles[:, np.newaxis]


def neighbours(points: Array) -> Array:
    """Returns a descriptor of each minutia that holds its neighbours' headings at fixed places."""
    seen, turns = sightings(points)
    near = (seen != 0) & (np.abs(seen) < tuned.RINGS[-1][0] + 3 * tuned.NEIGHBOUR_SPREAD)
    owner = np.nonzero(near)[0]
    weights = np.exp(
        -0.5 * np.square(np.abs(seen[near][:, np.newaxis] - _PLACES) / tuned.NEIGHBOUR_SPREAD)
    )
    sums = np.zeros((len(points), len(_PLACES)), complex)
    np.add.at(sums, owner, weights * np.exp(1j * turns[near])[:, np.newaxis])
    return unit_length(sums.view(float))


def neighbours_and_flow(points: Array, ridges: Ridges) -> Array:
    """Returns `neighbours`, and how far the ridges at each place turn from the minutia."""
    centres, headings = _as_complex(points)
    places = (centres[:, np.newaxis] + headings[:, np.newaxis] * _PLACES) * PERIOD_PX
    y = np.clip(places.imag, 0, ridges.mask.shape[0] - 1).astype(int)
    x = np.clip(places.real, 0, ridges.mask.shape[1] - 1).astype(int)
    doubled = -np.exp(2j * ridges.normals[y, x]) / np.square(headings[:, np.newaxis])
    turns = ((doubled - 1) * ridges.mask[y, x]).view(float)
    # Parallel ridges stay near zero: scaled up, their noise would pass for a pattern.
    turns /= np.sqrt(np.square(turns).sum(axis=1, keepdims=True) + 1)
    return np.hstack([neighbours(points), tuned.FLOW_WEIGHT * turns])


def _as_complex(points: Array) -> tuple[Array, Array]:
    x, y, angles = points.astype(float).T
    return x + 1j * y, np.exp(1j * angles)
