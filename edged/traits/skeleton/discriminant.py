"""The matcher of `default`: a Fisher discriminant that works from one person upwards.

Rows are whitened by how one person's windows vary, and turned to the axes along which people
differ. Both are blended with a prior that fades as the gallery grows. People are compared by
their direction from the gallery's mean, which noise in a probe cannot bring nearer to everyone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.matchers.vector import CODE_DIMENSIONS
from edged.vision.arrays import Array, unit_length

# Chosen by cross-validation over people, on Kinect v1 and v2 walks.
_LEAST_NOISE_M = 0.001  # of any measure, however many windows agree
_PRIOR_NOISE_M = 0.003  # of any measure, until windows say otherwise
_PRIOR_SWING_SHARE = 0.2  # and this share of its swing within a window
_PRIOR_WINDOWS = 20  # the weight of those two
_PRIOR_BETWEEN = 0.02  # variance between people along an unseen axis, in a gallery of one
_MEAN_DOUBT = 3.0  # how far the mean of a gallery of one is from the mean of everyone

_MOST_PEOPLE = 1000  # more change the fit little
_LEAST_DISTANCE = 1e-3  # keeps the score of a repeated sample finite


class DiscriminantMatcher:
    def combine(self, features: Sequence[Features]) -> Template:
        return {"rows": np.concatenate([each.arrays["rows"] for each in features])}

    def fit(self, people: Sequence[Template]) -> Model:
        chosen = people[:: -(-len(people) // _MOST_PEOPLE)]
        windows = [person["rows"] for person in chosen]
        means, whiten = _within_person(windows, [np.ones(len(rows)) for rows in windows])
        # Windows in which the tracker failed, or the person turned, should count for little.
        trust = [
            _trust((rows - mean) @ whiten, 1) for rows, mean in zip(windows, means, strict=True)
        ]
        means, whiten = _within_person(windows, trust)
        mean = means.mean(axis=0)
        spread = ((means - mean) @ whiten).astype(np.float64)
        between, axes = np.linalg.eigh(spread.T @ spread / len(means))
        return DiscriminantModel(
            mean,
            (whiten @ axes[:, ::-1]).astype(np.float32),
            (between[::-1].clip(0) + _PRIOR_BETWEEN / len(means)).astype(np.float32),
            len(means),
        )

    def restore(self, arrays: Arrays) -> Model:
        people = int(arrays["people"][0])
        return DiscriminantModel(arrays["mean"], arrays["axes"], arrays["between"], people)


@dataclass(frozen=True)
class DiscriminantModel(Model):
    mean: Array
    axes: Array  # along each, one person's windows have unit variance
    between: Array  # the variance between people along each, largest first
    people: int

    def project(self, template: Template) -> Entry:
        windows = (template["rows"] - self.mean) @ self.axes
        total = 1 + self.between
        centre = np.average(windows, axis=0, weights=_trust(windows, 1 / total))
        # Unit total variance along each axis, times the root of the share that tells people apart.
        weighted = centre * np.sqrt(self.between) / total
        # Directions from a mean of few people say little. Seen from a point off to one side,
        # they turn into distances.
        doubt = _MEAN_DOUBT / np.sqrt(self.people)
        return {"direction": unit_length(np.append(weighted, doubt)).astype(np.float32)}

    def code(self, entry: Entry) -> Array:
        return unit_length(entry["direction"][:CODE_DIMENSIONS])

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        gaps = np.array([entry["direction"] for entry in entries]) - probe["direction"]
        scores: Array = -np.log(np.maximum(np.linalg.norm(gaps, axis=1), _LEAST_DISTANCE))
        return scores

    def arrays(self) -> Arrays:
        people = np.array([self.people])
        return {"mean": self.mean, "axes": self.axes, "between": self.between, "people": people}


def _trust(whitened: Array, noise_share: Array | float) -> Array:
    """For each window, the inverse of the noise in it."""
    return np.asarray(1 / (1 + (whitened**2 * noise_share).sum(axis=1)))


def _within_person(windows: list[Array], trust: list[Array]) -> tuple[Array, Array]:
    """Each person's mean, and the map that whitens their windows about it."""
    counts = [len(rows) for rows in windows]
    means = np.array(
        [each @ rows / each.sum() for rows, each in zip(windows, trust, strict=True)], np.float32
    )
    weights = np.concatenate(trust)
    residuals = np.concatenate(windows) - np.repeat(means, counts, axis=0)
    residuals = residuals * np.sqrt(weights / weights.mean())[:, np.newaxis]
    lower, upper = np.split(means.mean(axis=0), 2)
    swing = np.tile(upper - lower, 2) / 2
    prior = np.diag(_PRIOR_NOISE_M**2 + (_PRIOR_SWING_SHARE * swing) ** 2)
    freedom = len(residuals) - len(means)
    within = (residuals.T @ residuals + _PRIOR_WINDOWS * prior) / (freedom + _PRIOR_WINDOWS)
    root = linalg.cholesky(within + _LEAST_NOISE_M**2 * np.eye(len(within)))
    return means, linalg.solve_triangular(root, np.eye(len(root))).astype(np.float32)
