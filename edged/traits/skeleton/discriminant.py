"""Matches posture windows by a Fisher discriminant that works from one person upwards.

Rows are whitened by how one person's windows vary, and turned to the axes along which people
differ. Both are blended with a prior that fades as the gallery grows. People are compared by
their direction from the gallery's mean, which noise in a probe cannot bring nearer to everyone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.matchers.vector import CODE_DIMENSIONS
from edged.traits.skeleton import parameters as params
from edged.traits.skeleton.windows import joined, windows_of
from edged.vision.arrays import Array, evenly, unit_length

_CENTRING_ROUNDS = 4
_MOST_PEOPLE, _MOST_WINDOWS = 1000, 16_000  # more change the fit little
_PEOPLE_AT_ONCE = 50  # bounds the memory of a fit
_MOST_COSINE = 0.9999  # keeps the score of a repeated sample finite


class DiscriminantMatcher:
    """Learns the axes along which a gallery's people differ."""

    def combine(self, features: Sequence[Features]) -> Template:
        return joined([each.arrays for each in features])

    def fit(self, people: Sequence[Template]) -> Model:
        chosen = [people[at] for at in evenly(len(people), _MOST_PEOPLE)]
        windows = [
            rows[evenly(len(rows), _MOST_WINDOWS // len(chosen))]
            for rows in map(windows_of, chosen)
        ]
        means, whiten = _within_person(windows, [np.ones(len(rows)) for rows in windows])
        # Windows in which the tracker failed, or the person turned, should count for little.
        precision = [
            _precision((rows - mean) @ whiten, 1) for rows, mean in zip(windows, means, strict=True)
        ]
        means, whiten = _within_person(windows, precision)
        mean, spread = _between_people(means, whiten)
        between, axes = np.linalg.eigh(spread.T @ spread / len(means))
        model = DiscriminantModel(
            mean,
            (whiten @ axes[:, ::-1]).astype(np.float32),
            (between[::-1].clip(0) + params.PRIOR_BETWEEN / len(means)).astype(np.float32),
            len(means),
        )
        usual_length = np.median(np.linalg.norm(model.place(means), axis=1))
        return replace(model, outlier_length=params.OUTLIER_DISTANCE * float(usual_length))

    def restore(self, arrays: Arrays) -> Model:
        people, outlier_length = arrays["scale"].tolist()
        return DiscriminantModel(
            arrays["mean"], arrays["axes"], arrays["between"], int(people), outlier_length
        )


@dataclass(frozen=True)
class DiscriminantModel(Model):
    """Scores two people by the angle between them, seen from the gallery's mean."""

    mean: Array
    axes: Array  # along each, one person's windows have unit variance
    between: Array  # the variance between people along each, largest first
    people: int
    outlier_length: float = np.inf

    def place(self, rows: Array) -> Array:
        """Scales each axis to unit variance, times the root of the share that is personal."""
        weighted = (rows - self.mean) @ self.axes * (np.sqrt(self.between) / (1 + self.between))
        # Directions from a mean of few people say little. Seen from a point off to one side,
        # they turn into distances.
        uncertainty = np.interp(self.people, *params.MEAN_UNCERTAINTY)
        aside = np.full((len(rows), 1), uncertainty / np.sqrt(self.people), np.float32)
        return np.hstack([weighted, aside])

    def project(self, template: Template) -> Entry:
        rows = windows_of(template)
        precision = _precision((rows - self.mean) @ self.axes, 1 / (1 + self.between))
        centre = precision @ rows / precision.sum()
        return {"place": self.place(centre[np.newaxis])[0]}

    def code(self, entry: Entry) -> Array:
        return unit_length(entry["place"][:CODE_DIMENSIONS])

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        """Returns scores that are about standard normal for impostors, at any gallery size."""
        places = np.array([entry["place"] for entry in entries])
        length, lengths = np.linalg.norm(probe["place"]), np.linalg.norm(places, axis=1)
        cosines = (places @ probe["place"] / (length * lengths)).clip(-_MOST_COSINE, _MOST_COSINE)
        # The z-score is that of this angle between random directions in so many dimensions.
        seen = min(self.people / 2, params.MOST_DIMENSIONS)
        dimensions = seen + params.UNSEEN_DIMENSIONS / self.people
        z_scores = np.sign(cosines) * np.sqrt(-dimensions * np.log1p(-(cosines**2)))
        # Two samples far outside the gallery point the same way for a reason that is not the
        # person: both stand where all others walk, or come from another make of tracker.
        scores: Array = z_scores / np.maximum(np.minimum(length, lengths) / self.outlier_length, 1)
        return scores

    def arrays(self) -> Arrays:
        scale = np.array([self.people, self.outlier_length])
        return {"mean": self.mean, "axes": self.axes, "between": self.between, "scale": scale}


def _between_people(means: Array, whiten: Array) -> tuple[Array, Array]:
    """Returns the gallery's mean and each person's whitened offset, with outliers drawn in."""
    whitened = ((means - means[0]) @ whiten).astype(np.float64)
    offsets = whitened - np.median(whitened, axis=0)
    for _ in range(_CENTRING_ROUNDS):
        distances = np.linalg.norm(offsets, axis=1) + 1e-6
        weights = np.minimum(params.OUTLIER_DISTANCE * np.median(distances) / distances, 1)
        offsets = whitened - np.average(whitened, 0, weights)
    return np.average(means, 0, weights).astype(np.float32), offsets * weights[:, np.newaxis]


def _precision(whitened: Array, noise_share: Array | float) -> Array:
    """Returns the inverse of the noise in each window."""
    return np.asarray(1 / (1 + (whitened**2 * noise_share).sum(axis=1)))


def _within_person(windows: list[Array], precision: list[Array]) -> tuple[Array, Array]:
    """Returns each person's mean, and the map that whitens their windows about it."""
    means = np.array(
        [each @ rows / each.sum() for rows, each in zip(windows, precision, strict=True)],
        np.float32,
    )
    usual_precision = np.concatenate(precision).mean()
    scatter = np.zeros((means.shape[1],) * 2)
    for start in range(0, len(means), _PEOPLE_AT_ONCE):
        some = range(start, min(start + _PEOPLE_AT_ONCE, len(means)))
        residuals = np.concatenate(
            [
                (windows[at] - means[at]) * np.sqrt(precision[at] / usual_precision)[:, None]
                for at in some
            ],
            dtype=np.float64,
        )
        scatter += residuals.T @ residuals
    lower, upper = np.split(means.mean(axis=0), 2)
    swing = np.tile(upper - lower, 2) / 2
    prior = np.diag(params.PRIOR_NOISE_M**2 + (params.PRIOR_SWING_SHARE * swing) ** 2)
    freedom = sum(map(len, windows)) - len(means)
    within = (scatter + params.PRIOR_WINDOWS * prior) / (freedom + params.PRIOR_WINDOWS)
    root = linalg.cholesky(within + params.LEAST_NOISE_M**2 * np.eye(len(within)))
    return means, linalg.solve_triangular(root, np.eye(len(root))).astype(np.float32)
