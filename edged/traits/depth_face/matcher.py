"""The `default` matcher: faces are laid on each other, and an ordinary face must fit closer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.depth_face import generic_face
from edged.traits.depth_face.code import shape_code
from edged.traits.depth_face.overlay import overlay, points_of
from edged.traits.depth_face.shape import FULL_WEIGHT, STORED, packed, stacked, unpacked
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.icp import moved
from edged.vision.relief import local_means

_COHORT = 12  # enrolled faces against which each face's ordinariness is measured
_COHORT_DOUBT = 4  # faces; a smaller cohort is believed less
_MOST_ORDINARINESS = 0.3  # in score, either way: about twice the spread of strangers' scores
_BLUR_CELLS = 0.3  # a shape is smooth already
_LEAST_COUNT = 0.3  # points a cell
_PICTURED_GAP_MM = 8


class ShapeMatcher:
    def combine(self, features: Sequence[Features]) -> Template:
        """The mean of the samples, each laid on the best; turned heads add the sides."""
        ranked = sorted(features, key=lambda each: -each.quality)
        best = ranked[0].arrays
        if len(ranked) == 1:
            return best
        maps = [unpacked(best), *(_laid_on(each.arrays, best) for each in ranked[1:])]
        heights_mm, weights = np.array(maps).swapaxes(0, 1)
        shares = (weights * np.array([each.quality for each in ranked])[:, None, None]) ** 2
        mean_mm = (heights_mm * shares).sum(axis=0) / np.maximum(shares.sum(axis=0), 1e-9)
        return packed(mean_mm, weights.max(axis=0))

    def fit(self, people: Sequence[Template]) -> Model:
        chosen = np.linspace(0, len(people) - 1, min(len(people), _COHORT)).astype(int)
        cohort = stacked([people[at] for at in chosen])
        scores = np.concatenate([_but_the_best(people[at], cohort) for at in chosen])
        return ShapeModel(cohort, float(scores.mean()) if len(scores) else 0.0)

    def restore(self, arrays: Arrays) -> Model:
        cohort = {name: arrays[name] for name in ("heights", "weights")}
        return ShapeModel(cohort, float(arrays["usual_score"].item()))


@dataclass(frozen=True)
class ShapeModel(Model):
    cohort: Arrays
    usual_score: float  # of two people in the cohort

    def project(self, template: Template) -> Entry:
        excess = _but_the_best(template, self.cohort) - self.usual_score
        ordinariness = excess.sum(keepdims=True) / (len(excess) + _COHORT_DOUBT)
        limit = _MOST_ORDINARINESS
        return {**template, "ordinariness": np.clip(ordinariness, -limit, limit)}

    def code(self, entry: Entry) -> Array:
        return shape_code(entry)

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        ordinariness = np.concatenate([entry["ordinariness"] for entry in entries])
        scores: Array = overlay(probe, stacked(entries))[0] - ordinariness - probe["ordinariness"]
        return scores

    def arrays(self) -> Arrays:
        return {**self.cohort, "usual_score": np.array([self.usual_score])}

    def explain(self, probe: Entry, entry: Entry, trace: Trace) -> None:
        def gaps() -> Array:
            (ours, seen), (theirs, known) = _laid_on(probe, entry), unpacked(entry)
            gap_mm = np.minimum(np.abs(ours - theirs), _PICTURED_GAP_MM)
            return np.where(seen * known > 0, gap_mm, np.nan)

        trace.picture("gaps between the two faces", gaps)


def _but_the_best(shape: Template, cohort: Arrays) -> Array:
    """Scores against the cohort. The best is dropped, as it may be this very person."""
    return np.sort(overlay(shape, cohort)[0])[:-1]


def _laid_on(shape: Template, other: Template) -> tuple[Array, Array]:
    """The shape's maps of height and weight, in the other's pose."""
    points, seen = points_of(shape)
    points = moved(points, overlay(shape, stacked([other]))[1][0])
    heights_mm, count = local_means(points, generic_face.heights(points), len(STORED), _BLUR_CELLS)
    weights, _ = local_means(points, shape["weights"][seen] / FULL_WEIGHT, len(STORED), _BLUR_CELLS)
    known = count > _LEAST_COUNT
    return np.where(known, heights_mm, 0), np.where(known, weights, 0)
