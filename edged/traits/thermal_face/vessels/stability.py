"""Which points recur in a person's enrolment images, by DTW of their angle vectors."""

from collections.abc import Sequence

import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.vision.arrays import Array
from edged.vision.dtw import dtw_distances, pack_sequences


def angle_vectors(points: Array) -> Array:
    """Returns, for each point, the direction in degrees to every other."""
    offsets = (points - points[:, np.newaxis])[~np.eye(len(points), dtype=bool)]
    angles = np.degrees(np.arctan2(offsets[:, 1], offsets[:, 0]))
    return np.asarray(angles.reshape(len(points), -1), np.float32)


def stability_levels(points: Array, others: Sequence[Array]) -> Array:
    """Returns how many of the other images each point survives, taken one after another."""
    vectors = angle_vectors(points)
    levels = np.zeros(len(points), int)
    alive = np.arange(len(points))
    for other in others:
        packed = pack_sequences(angle_vectors(other))
        nearest = np.array([dtw_distances(vector, packed).min() for vector in vectors[alive]])
        likelihoods = 1 / (1 + nearest)
        chosen = likelihoods > params.SELECTION_FACTOR * likelihoods.mean()
        # Where none stands out, as with a repeated image, all are equally stable.
        alive = alive[chosen] if chosen.any() else alive
        levels[alive] += 1
    return levels
