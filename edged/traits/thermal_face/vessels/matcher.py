"""Matches 80×100 maps of minutiae by PCA.

A point weighs by how often it recurs in the person's images, judged by DTW of angle vectors.
"""

import functools
from collections.abc import Sequence

import cv2
import numpy as np

from edged.traits.contract import Features, Template
from edged.traits.matchers.vector import VectorMatcher, vector_features
from edged.traits.thermal_face import parameters as params
from edged.vision.arrays import Array, unit_length
from edged.vision.dtw import dtw_distances
from edged.vision.subspace import Subspace, pca

MAP_SIZE = (80, 100)
MAP_STEP_PX = 2  # image pixels to one of the map
_WAVES = (16, 20)  # across and down the map
_COMPONENTS = _WAVES[0] * _WAVES[1]


class StablePointMatcher(VectorMatcher):
    """Combines a person's minutiae into one map, weighted by their stability."""

    def __init__(self) -> None:
        super().__init__(learn=_eigenmaps)

    def combine(self, features: Sequence[Features]) -> Template:
        best = sorted(features, key=lambda each: -each.quality)[: params.MOST_IMAGES]
        images = [each.arrays["points"] for each in best]
        # Each image leads once, so that the order of enrolment does not matter much.
        levels = [
            stability_levels(points, images[at + 1 :] + images[:at])
            for at, points in enumerate(images)
        ]
        weights = np.concatenate(levels) + params.UNSTABLE_WEIGHT
        weighted = point_map(np.concatenate(images), weights)
        return super().combine([vector_features(unit_length(weighted.ravel()), 1)])


def point_map(points: Array, weights: Array) -> Array:
    spots = np.zeros(MAP_SIZE[::-1], np.float32)
    np.add.at(spots, (points[:, 1] // MAP_STEP_PX, points[:, 0] // MAP_STEP_PX), weights)
    return cv2.GaussianBlur(spots, (0, 0), params.SPOT_PX)


def _eigenmaps(rows: Array, labels: Array) -> Subspace:
    """Returns the maps' PCA, with faint waves in the axes that a small gallery leaves open.

    One person alone spans no axis at all, and everybody would be at distance zero from them.
    """
    filled = np.concatenate([rows, rows.mean(axis=0) + 0.01 * _waves()])
    return pca(filled, labels, components=_COMPONENTS)


@functools.cache
def _waves() -> Array:
    across, down = (
        np.cos(np.pi * np.outer(np.arange(count), np.arange(side) + 0.5) / side)
        for count, side in zip(_WAVES, MAP_SIZE, strict=True)
    )
    return unit_length(np.kron(down, across).astype(np.float32))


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
        theirs = angle_vectors(other)
        nearest = np.array([dtw_distances(vector, theirs).min() for vector in vectors[alive]])
        likelihoods = 1 / (1 + nearest)
        chosen = likelihoods > params.SELECTION_FACTOR * likelihoods.mean()
        # Where none stands out, as with a repeated image, all are equally stable.
        alive = alive[chosen] if chosen.any() else alive
        levels[alive] += 1
    return levels
