"""Matches sequences of points by dynamic time warping, or point for point."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.matchers.vector import CODE_DIMENSIONS, nearest_scores
from edged.vision.arrays import Array
from edged.vision.dtw import dtw_distances
from edged.vision.subspace import Subspace, pca

_SKETCH_VALUES = 4096  # longer sequences are thinned before a code is made from them


def sequence_features(points: Array, quality: float, advice: str = "") -> Features:
    """Returns the features of (n, dimensions) points, whose shape every sample must share."""
    return Features({"points": points.astype(np.float32)}, quality, advice)


@dataclass(frozen=True)
class SequenceMatcher:
    """Scores a sequence by −log of its distance per point to a person's nearest sample.

    `warp` is how far a point may slide, as a share of the sequence; 0 is the Euclidean distance.
    """

    warp: float

    def combine(self, features: Sequence[Features]) -> Template:
        return {"sequences": np.stack([each.arrays["points"] for each in features])}

    def fit(self, people: Sequence[Template]) -> Model:
        sizes = [np.linalg.norm(person["sequences"][0]) for person in people]
        sketches = np.stack([_sketch(person) for person in people])
        coder = pca(sketches, np.arange(len(people)), components=CODE_DIMENSIONS)
        return SequenceModel(self.warp, float(np.median(sizes)), coder)

    def restore(self, arrays: Arrays) -> Model:
        coder = Subspace(arrays["code_mean"], arrays["code_axes"])
        return SequenceModel(self.warp, arrays["size"].item(), coder)


@dataclass(frozen=True)
class SequenceModel(Model):
    warp: float
    size: float  # of a typical sequence: frees scores from the units and the number of points
    coder: Subspace

    def project(self, template: Template) -> Entry:
        return template

    def code(self, entry: Entry) -> Array:
        code = self.coder.project(_sketch(entry))
        return np.pad(code, (0, CODE_DIMENSIONS - len(code)))

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        people = [entry["sequences"] for entry in entries]
        stack = np.concatenate(people)
        band = 1 + round(self.warp * probe["sequences"].shape[1])
        distances = np.min([dtw_distances(each, stack, band) for each in probe["sequences"]], 0)
        return nearest_scores(distances / self.size, [*map(len, people)])

    def arrays(self) -> Arrays:
        coder = {"code_mean": self.coder.mean, "code_axes": self.coder.axes}
        return coder | {"size": np.array([self.size])}


def _sketch(template: Template) -> Array:
    mean: Array = template["sequences"].mean(axis=0)
    return mean[:: math.ceil(mean.size / _SKETCH_VALUES)].ravel()
