"""Scores fields, and marks down those that resemble everybody."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.thermal_face.elastic import (
    Patches,
    correlations,
    in_poses,
    patches_displaced,
    patches_in_place,
    similarity,
)
from edged.vision.arrays import Array, unit_length
from edged.vision.subspace import Subspace, pca

_MOST_VIEWS = 4  # of one person
_COHORT = 16  # people against whom a field's plainness is measured
_PLAINNESS_WEIGHT = 0.8
_HALF_TRUSTED_COHORT = 2  # people
_MOST_CODED = 256  # people from whom the code is learnt
_CODE_DIMENSIONS = 128
_POSE_DOUBT = 0.025  # in correlation; poses this near the best blend in, so a code cannot jump


class FieldMatcher:
    def combine(self, features: Sequence[Features]) -> Template:
        ranked = sorted(features, key=lambda each: -each.quality)
        return {"fields": _most_different(np.stack([each.arrays["field"] for each in ranked]))}

    def fit(self, people: Sequence[Template]) -> Model:
        cohort = _spread(people, _COHORT)
        in_place = patches_in_place(cohort)
        placed = [_place(field, in_place) for field in _spread(people, _MOST_CODED)]
        vectors = np.stack([vector for vector, _ in placed])
        coder = pca(vectors, np.arange(len(vectors)), components=_CODE_DIMENSIONS)
        return FieldModel(cohort, float(np.mean([plainness for _, plainness in placed])), coder)

    def restore(self, arrays: Arrays) -> Model:
        coder = Subspace(arrays["code_mean"], arrays["code_axes"])
        return FieldModel(arrays["cohort"], arrays["usual_plainness"].item(), coder)


@dataclass(frozen=True)
class FieldModel(Model):
    cohort: Array
    usual_plainness: float
    coder: Subspace

    @cached_property
    def _cohort_patches(self) -> Patches:
        return patches_in_place(self.cohort)

    def project(self, template: Template) -> Entry:
        fields = template["fields"]
        vectors, plainness = zip(*(_place(f, self._cohort_patches) for f in fields), strict=True)
        others = len(self.cohort) - 1
        weight = _PLAINNESS_WEIGHT * others / (others + _HALF_TRUSTED_COHORT)
        # Handicaps average zero, so strangers score alike at sites of any size.
        handicaps = weight * (np.array(plainness, np.float32) - self.usual_plainness)
        code = unit_length(self.coder.project(np.mean(vectors, axis=0)))
        return {"fields": fields, "handicaps": handicaps, "code": code}

    def code(self, entry: Entry) -> Array:
        return entry["code"]

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        views = patches_in_place(np.concatenate([entry["fields"] for entry in entries]))
        each = [similarity(correlations(patches_displaced(f), views)) for f in probe["fields"]]
        scores = np.max(each, axis=0) - np.concatenate([entry["handicaps"] for entry in entries])
        counts = np.array([len(entry["fields"]) for entry in entries])
        starts = np.cumsum(counts) - counts
        # The best view alone would favour people with many; the mean alone, those with like ones.
        best, mean = np.maximum.reduceat(scores, starts), np.add.reduceat(scores, starts) / counts
        return np.asarray((best + mean) / 2)

    def arrays(self) -> Arrays:
        return {
            "cohort": self.cohort,
            "usual_plainness": np.array([self.usual_plainness]),
            "code_mean": self.coder.mean,
            "code_axes": self.coder.axes,
        }


def _place(field: Array, cohort: Patches) -> tuple[Array, float]:
    """The field in the poses that suit the cohort best, and how much it resembles the cohort."""
    moving = patches_displaced(field)
    by_pose = correlations(moving, cohort)
    others = np.sort(similarity(by_pose))[:-1]  # the best may be the same person
    suits = by_pose.mean(axis=1)
    posed = in_poses(moving, np.exp((suits - suits.max()) / _POSE_DOUBT))
    return unit_length(posed.ravel()), float(others.mean()) if len(others) else 0.0


def _spread(people: Sequence[Template], most: int) -> Array:
    """One field each of up to `most` people, from all through the gallery."""
    chosen = np.linspace(0, len(people) - 1, min(most, len(people))).round().astype(int)
    return np.stack([people[at]["fields"][0] for at in chosen])


def _most_different(fields: Array) -> Array:
    """The first field, then each time the one least like those kept."""
    if len(fields) <= _MOST_VIEWS:
        return fields
    vectors = unit_length(fields.reshape(len(fields), -1).astype(np.float32))
    kept = [0]
    while len(kept) < _MOST_VIEWS:
        kept.append(int((vectors @ vectors[kept].T).max(axis=1).argmin()))
    return fields[kept]
