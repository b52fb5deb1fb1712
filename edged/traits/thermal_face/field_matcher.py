"""Matches gradient fields, and lowers the scores of views that resemble everybody."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.displaced import displaced
from edged.traits.thermal_face.elastic import correlations, in_best_poses, similarity
from edged.traits.thermal_face.patches import ScaledViews, scaled_views
from edged.vision.arrays import Array, evenly, unit_length
from edged.vision.subspace import Subspace, pca


class FieldMatcher:
    """Keeps a person's most different views, and fits a cohort and a shortlist code."""

    def combine(self, features: Sequence[Features]) -> Template:
        ranked = sorted(features, key=lambda each: -each.quality)
        return {"views": _most_different(np.array([each.arrays["patches"] for each in ranked]))}

    def fit(self, people: Sequence[Template]) -> Model:
        usual, weight = _usual_faces(people)
        vectors, plainness = _placed(_spread(people, params.MOST_CODED), usual)
        coder = pca(vectors, np.arange(len(vectors)), components=params.CODE_DIMENSIONS)
        return FieldModel(usual, float(plainness.mean()), weight, coder)

    def restore(self, arrays: Arrays) -> Model:
        usual = ScaledViews(arrays["usual_vectors"], arrays["usual_lengths"])
        usual_plainness, weight = arrays["plainness"].tolist()
        coder = Subspace(arrays["code_mean"], arrays["code_axes"])
        return FieldModel(usual, usual_plainness, weight, coder)


@dataclass(frozen=True)
class FieldModel(Model):
    """Scores views, less an offset for how well each matches the cohort."""

    usual: ScaledViews  # the cohort, or the average face
    usual_plainness: float
    plainness_weight: float
    coder: Subspace

    def project(self, template: Template) -> Entry:
        vectors, plainness = _placed(template["views"], self.usual)
        # Offsets average zero, so impostors score alike at sites of any size.
        handicaps = self.plainness_weight * (plainness - self.usual_plainness)
        code = unit_length(self.coder.project(vectors.mean(axis=0)))
        return {"views": template["views"], "handicaps": handicaps, "code": code}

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
            "usual_vectors": self.usual.vectors,
            "usual_lengths": self.usual.lengths,
            "plainness": np.array([self.usual_plainness, self.plainness_weight]),
            "code_mean": self.coder.mean,
            "code_axes": self.coder.axes,
        }


def _usual_faces(people: Sequence[Template]) -> tuple[ScaledViews, float]:
    """Returns the cohort or the average face, and the weight of a score against it."""
    if len(people) >= params.LEAST_AVERAGED:
        return scaled_views(_spread(people, len(people))).averaged(), params.AVERAGE_WEIGHT
    cohort = _spread(people, params.COHORT)
    others = len(cohort) - 1
    return scaled_views(cohort), params.COHORT_WEIGHT * others / (
        others + params.HALF_TRUSTED_COHORT
    )


def _placed(views: Array, usual: ScaledViews) -> tuple[Array, Array]:
    """Returns each view in the poses that suit the cohort best, and its mean cohort score."""
    posed, plainness = [], []
    for view in views:
        moving = displaced(view)
        by_pose = correlations(moving, usual)
        posed.append(in_best_poses(moving, by_pose).ravel())
        alike = sorted(similarity(by_pose).tolist())
        others = alike[:-1] or alike  # of several, the best may be the same person
        plainness.append(sum(others) / len(others))
    return unit_length(np.array(posed)), np.array(plainness, np.float32)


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
