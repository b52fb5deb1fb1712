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
_STRANGERS_SQUARE = 2.0  # what two views score: no evidence either way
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
    floor: float  # the variance within a person that `whitening` assumes in every direction
    spreads: tuple[float, ...]  # for each view, people's mean squared distance from the average

    def combine(self, features: Sequence[Features]) -> Template:
        return joined_rows(features)

    def fit(self, people: Sequence[Template]) -> Model:
        views = range(len(self.spreads))
        seen = [
            (view, person["rows"][chosen])
            for person in people
            for view in views
            if (chosen := person["kinds"][:, 0] == view).any()
        ]
        labels = np.repeat(np.arange(len(seen)), [len(rows) for _, rows in seen])
        space = whitening(np.concatenate([rows for _, rows in seen]), labels, floor=self.floor)
        means = space.project(np.stack([rows.mean(axis=0, dtype=np.float32) for _, rows in seen]))
        view_of = np.array([view for view, _ in seen])
        counts = np.bincount(view_of, minlength=len(views))
        centres = np.stack([means[view_of == view].sum(axis=0) for view in views])
        centres /= np.maximum(counts, 1)[:, np.newaxis]
        axes = code_axes(means - centres[view_of])
        learnt = {"mean": space.mean, "axes": space.axes, "damping": np.asarray(space.damping)}
        return self.restore(learnt | {"centres": centres, "counts": counts, "code_axes": axes})

    def restore(self, arrays: Arrays) -> Model:
        return CentredModel(self.spreads, arrays)


@dataclass(frozen=True)
class CentredModel(Model):
    spreads: tuple[float, ...]
    learnt: Arrays

    @property
    def space(self) -> Subspace:
        return Subspace(self.learnt["mean"], self.learnt["axes"], self.learnt["damping"])

    def project(self, template: Template) -> Entry:
        means, views = means_by_kind(template)
        return {"rows": self.scaled(self.offsets(means, views), views), "views": views}

    def offsets(self, means: Array, views: Array) -> Array:
        centred: Array = self.space.project(means) - self.learnt["centres"][views]
        return centred

    def scaled(self, offsets: Array, views: Array) -> Array:
        """Returns the offsets at a scale that moves to their own length as the gallery grows."""
        people, spread = self.learnt["counts"][views], np.array(self.spreads)[views]
        others = np.maximum(people - 1, 0)
        trust = others / (others + _PRIOR_PEOPLE)
        # An average of few people is itself off centre, which lengthens every offset from it.
        own = np.einsum("ij,ij->i", offsets, offsets) * people / (people + 1)
        squares = trust * np.minimum(own, _LONGEST * spread) + (1 - trust) * spread
        scaled: Array = offsets / np.sqrt(squares, dtype=np.float32)[:, np.newaxis]
        return scaled

    def code(self, entry: Entry) -> Array:
        code: Array = entry["rows"].mean(axis=0) @ self.learnt["code_axes"]
        return code

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        rows, views = (np.concatenate([each[key] for each in entries]) for key in ("rows", "views"))
        squares = []
        for at, view in enumerate(probe["views"]):
            gaps = rows - self.probe_row(probe, at, rows)
            square = np.einsum("ij,ij->i", gaps, gaps)
            squares.append(np.where(views == view, square, _STRANGERS_SQUARE))
        counts = [len(entry["views"]) for entry in entries]
        return nearest_scores(np.sqrt(np.min(squares, axis=0)), counts, _LEAST_DISTANCE)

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
