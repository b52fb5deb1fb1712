"""Matches gradient fields, and lowers the scores of enrolled views that resemble everybody.

Calibration does the same for the probe.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.default.correlation import correlations, in_best_poses, similarity
from edged.traits.thermal_face.default.displacements import displaced
from edged.traits.thermal_face.default.field import ScaledViews, scaled_views
from edged.vision.arrays import Array, evenly, unit_length
from edged.vision.subspace import Subspace, pca


class FieldMatcher:
    """Keeps a person's most different views, and fits a cohort and a shortlist code."""

    def combine(self, features: Sequence[Features]) -> Template:
        ranked = sorted(features, key=lambda each: -each.quality)
        return {"views": _most_different(np.array([each.arrays["patches"] for each in ranked]))}

    def fit(self, people: Sequence[Template]) -> Model:
        cohort, weight = _cohort(people)
        vectors, cohort_scores = _aligned(_spread(people, params.MOST_CODED), cohort)
        coder = pca(vectors, np.arange(len(vectors)), components=params.CODE_DIMENSIONS)
        return FieldModel(cohort, float(cohort_scores.mean()), weight, coder)

    def restore(self, arrays: Arrays) -> Model:
        cohort = ScaledViews(arrays["usual_vectors"], arrays["usual_lengths"])
        mean_cohort_score, weight = arrays["plainness"].tolist()
        coder = Subspace(arrays["code_mean"], arrays["code_axes"])
        return FieldModel(cohort, mean_cohort_score, weight, coder)


@dataclass(frozen=True)
class FieldModel(Model):
    """Scores views, less an offset for how well each matches the cohort."""

    cohort: ScaledViews  # the cohort, or the average face
    mean_cohort_score: float
    cohort_weight: float
    coder: Subspace

    def project(self, template: Template) -> Entry:
        vectors, cohort_scores = _aligned(template["views"], self.cohort)
        # Offsets average zero, so impostors score alike at sites of any size.
        offsets = self.cohort_weight * (cohort_scores - self.mean_cohort_score)
        code = unit_length(self.coder.project(vectors.mean(axis=0)))
        return {"views": template["views"], "handicaps": offsets, "code": code}

    def code(self, entry: Entry) -> Array:
        return entry["code"]

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        views = scaled_views(np.concatenate([entry["views"] for entry in entries]))
        each = [similarity(correlations(displaced(view), views)) for view in probe["views"]]
        scores = np.max(each, axis=0) - np.concatenate([entry["handicaps"] for entry in entries])
        counts = np.array([len(entry["views"]) for entry in entries])
        starts = np.cumsum(counts) - counts
        # The best view alone would favour people with many; the mean alone, those with like ones.
        best, mean = np.maximum.reduceat(scores, starts), np.add.reduceat(scores, starts) / counts
        return np.asarray((best + mean) / 2)

    def arrays(self) -> Arrays:
        return {
            "usual_vectors": self.cohort.vectors,
            "usual_lengths": self.cohort.lengths,
            # "plainness" is the stored name of the cohort score and its weight.
            "plainness": np.array([self.mean_cohort_score, self.cohort_weight]),
            "code_mean": self.coder.mean,
            "code_axes": self.coder.axes,
        }


def _cohort(people: Sequence[Template]) -> tuple[ScaledViews, float]:
    """Returns the cohort or the average face, and the weight of a score against it."""
    if len(people) >= params.LEAST_AVERAGED:
        return scaled_views(_spread(people, len(people))).averaged(), params.AVERAGE_WEIGHT
    cohort = _spread(people, params.COHORT)
    others = len(cohort) - 1
    weight = params.COHORT_WEIGHT * others / (others + params.HALF_TRUSTED_COHORT)
    return scaled_views(cohort), weight


def _aligned(views: Array, cohort: ScaledViews) -> tuple[Array, Array]:
    """Returns each view in the poses that suit the cohort best, and its mean cohort score."""
    posed, cohort_scores = [], []
    for view in views:
        moving = displaced(view)
        by_pose = correlations(moving, cohort)
        posed.append(in_best_poses(moving, by_pose).ravel())
        alike = sorted(similarity(by_pose).tolist())
        others = alike[:-1] or alike  # of several, the best may be the same person
        cohort_scores.append(sum(others) / len(others))
    return unit_length(np.array(posed)), np.array(cohort_scores, np.float32)


def _spread(people: Sequence[Template], most: int) -> Array:
    """Returns one view each of up to `most` people, from all through the gallery."""
    return np.stack([people[at]["views"][0] for at in evenly(len(people), most)])


def _most_different(views: Array) -> Array:
    """Returns the first view, then each time the one least like those kept."""
    if len(views) <= params.MOST_VIEWS:
        return views
    vectors = unit_length(views.reshape(len(views), -1).astype(np.float32))
    kept = [0]
    while len(kept) < params.MOST_VIEWS:
        kept.append(int((vectors @ vectors[kept].T).max(axis=1).argmin()))
    return views[kept]
