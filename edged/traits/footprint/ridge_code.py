"""Makes the shortlist's code for a close-up, whose minutiae have no frame to be listed in.

Each minutia sees the others at some place and heading, whatever the rotation and shift. The code
samples the spectrum of all those sightings, so two prints correlate by the pairs they share.
"""

from collections.abc import Sequence

import numpy as np

from edged.traits.contract import Arrays
from edged.traits.footprint import parameters as params
from edged.traits.footprint.minutiae import relative_poses
from edged.vision.arrays import Array, unit_length

RIDGE_CODE_LENGTH = 256

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def _waves() -> Array:
    """Returns columns of frequencies in x, y and heading, spread evenly over a ring."""
    steps = np.arange(RIDGE_CODE_LENGTH // 2)
    radii = np.sqrt(np.linspace(params.SLOWEST_WAVE**2, params.FASTEST_WAVE**2, len(steps)))
    ring = radii * np.exp(1j * _GOLDEN_ANGLE * steps)
    return np.array([ring.real, ring.imag, 1 + steps % params.HARMONICS], np.float32)


_WAVES = _waves()


def ridge_code(points: Array) -> Array:
    """Returns the minutiae's code as signed bytes, to be compared by direction."""
    seen, turns = relative_poses(points)
    near = (seen != 0) & (np.abs(seen) < 2 * params.CODE_REACH)
    places = seen[near]
    phases = np.array([places.real, places.imag, turns[near]], np.float32).T @ _WAVES
    weights = np.exp(-0.5 * np.square(np.abs(places) / params.CODE_REACH), dtype=np.float32)
    spectrum = np.concatenate([weights @ np.cos(phases), weights @ np.sin(phases)])
    return np.asarray(np.rint(127 * spectrum / (np.abs(spectrum).max() or 1)), np.int8)


def joined_code(samples: Sequence[Arrays]) -> Array:
    """Returns the mean direction of the samples' codes."""
    codes = np.array([sample["code"] for sample in samples], np.float32)
    return unit_length(unit_length(codes).sum(axis=0))
