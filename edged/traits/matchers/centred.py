"""Matches vectors by the direction in which they depart from the gallery's average person.

Unusual people vary more from visit to visit, and average people resemble many strangers, so
directions separate far better than distances do. A gallery of one has no average, however. The
scale therefore moves from a shipped constant to each vector's own length as people are added, and
strangers stay about √2 apart throughout.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.matchers.vector import CODE_DIMENSIONS, nearest_scores
from edged.vision.arrays import Array
from edged.vision.subspace import Subspace, principal_axes, whitening

_PRIOR_PEOPLE = 2  # what the shipped spread weighs against the gallery's own
_LONGEST = 3.0  # times the shipped spread; two outliers must not match for being outliers
_LEAST_DISTANCE = 1e-3  # keeps the score of a repeated sample finite


def centred_features(
    rows: Array, quality: float, advice: str, *, view: int = 0, sides: Sequence[int]
) -> Features:
    """Returns features whose rows show how a person varies. Each row has a side.

    Views (frontal, from the side) never match each other. Sides (left, right) may. The rows of a
    side are averaged for matching.
    """
    kinds = np.array([(view, side) for side in sides], np.int8)
    stored = rows if rows.dtype == np.uint8 else rows.astype(np.float16)
    return Features({"rows": stored, "kinds": kinds}, quality, advice)


@dataclass(frozen=True)
class CentredMatcher:
    """Matches the rows of a trait that has one view."""

    floor: float  # the variance within a person that `whitening` assumes in every direction
    spread: float  # people's mean squared distance from the average

    def combine(self, features: Sequence[Features]) -> Template:
        return joined_rows(features)

    def fit(self, people: Sequence[Template]) -> Model:
        own = [person["rows"] for person in people]
        labels = np.repeat(np.arange(len(own)), [*map(len, own)])
        space = whitening(np.concatenate(own), labels, floor=self.floor)
        offsets = space.project(np.stack([rows.mean(axis=0, dtype=np.float32) for rows in own]))
        learnt = {"mean": space.mean, "axes": space.axes, "damping": np.asarray(space.damping)}
        return self.restore(
            learnt | {"counts": np.array([len(people)]), "code_axes": code_axes(offsets)}
        )

    def restore(self, arrays: Arrays) -> Model:
        return CentredModel(self.spread, arrays)


@dataclass(frozen=True)
class CentredModel(Model):
    spread: float
    learnt: Arrays

    @property
    def space(self) -> Subspace:
        """Returns the map from rows to their whitened offsets from the average person."""
        return Subspace(self.learnt["mean"], self.learnt["axes"], self.learnt["damping"])

    def project(self, template: Template) -> Entry:
        return {"rows": self.scaled(self.space.project(means_by_kind(template)[0]))}

    def scaled(self, offsets: Array) -> Array:
        """Returns the offsets at a scale that moves to their own length as the gallery grows."""
        people = self.learnt["counts"].item()
        trust = (people - 1) / (people - 1 + _PRIOR_PEOPLE)
        # An average of few people is itself off centre, which lengthens every offset from it.
        own = np.einsum("ij,ij->i", offsets, offsets) * people / (people + 1)
        squares = trust * np.minimum(own, _LONGEST * self.spread) + (1 - trust) * self.spread
        scaled: Array = offsets / np.sqrt(squares, dtype=np.float32)[:, np.newaxis]
        return scaled

    def code(self, entry: Entry) -> Array:
        code: Array = entry["rows"].mean(axis=0) @ self.learnt["code_axes"]
        return code

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        rows = np.concatenate([entry["rows"] for entry in entries])
        gaps = (rows - self.probe_row(probe, at, rows) for at in range(len(probe["rows"])))
        squares = np.min([np.einsum("ij,ij->i", gap, gap) for gap in gaps], axis=0)
        counts = [len(entry["rows"]) for entry in entries]
        return nearest_scores(np.sqrt(squares), counts, _LEAST_DISTANCE)

    def probe_row(self, probe: Entry, at: int, rows: Array) -> Array:
        """Returns the probe's row `at`, as it is to be compared with each of `rows`."""
        row: Array = probe["rows"][at]
        return row

    def arrays(self) -> Arrays:
        return self.learnt


def joined_rows(features: Sequence[Features]) -> Template:
    """Returns the template that holds every row of the features, with its view and side."""
    names = ("rows", "kinds")
    return {name: np.concatenate([each.arrays[name] for each in features]) for name in names}


def code_axes(offsets: Array) -> Array:
    """Returns the axes of a code: those along which people's offsets from the average differ."""
    axes, _ = principal_axes(offsets, CODE_DIMENSIONS)
    # Small galleries span too few axes to place a newcomer; fixed ones make up the number.
    spare = np.random.default_rng(0).normal(size=(offsets.shape[1], CODE_DIMENSIONS))
    return np.linalg.qr(np.hstack([axes, spare])[:, :CODE_DIMENSIONS])[0].astype(np.float32)


def means_by_kind(template: Template) -> tuple[Array, Array]:
    """Returns a mean row for each view and side that the template has, and the view of each."""
    rows, kinds = template["rows"], template["kinds"]
    present = np.array(sorted(set(map(tuple, kinds.tolist()))), np.int8)
    means = [rows[(kinds == kind).all(axis=1)].mean(axis=0, dtype=np.float32) for kind in present]
    return np.stack(means), present[:, 0]
