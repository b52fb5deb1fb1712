"""Matches point patterns: descriptors propose pairs, and one transform must explain them.

Features hold `points` (x, y, angle) and `descriptors`, and whatever the similarity reads.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, FixedMatcher, Template
from edged.traits.trace import Trace
from edged.vision.arrays import Array, unit_length
from edged.vision.drawing import BLUE, GREEN, ORANGE, with_lines, with_points
from edged.vision.point_match import Limits, PointMatch, match_points

_CANDIDATES = 24  # twice as many only gave strangers more chances
_PICTURE_PX = 480


def point_arrays(points: Array, descriptors: Array) -> dict[str, Array]:
    """Returns the arrays of a point pattern, with each descriptor's direction kept as bytes."""
    packed = np.rint(127 * unit_length(descriptors)).astype(np.int8)
    return {"points": points.astype(np.float32), "descriptors": packed}


def join_samples(features: Sequence[Features]) -> Template:
    """Returns a template that keeps its samples apart."""
    return {
        f"{at}.{name}": array
        for at, each in enumerate(features)
        for name, array in each.arrays.items()
    }


def split_samples(template: Template) -> list[Arrays]:
    samples: dict[str, dict[str, Array]] = {}
    for key, array in template.items():
        at, _, name = key.partition(".")
        if name:  # any other array is the whole entry's
            samples.setdefault(at, {})[name] = array
    return list(samples.values())


def paired_share(probe: Arrays, enrolled: Arrays, match: PointMatch) -> float:
    """Returns the number of pairs over the geometric mean of the numbers of points."""
    return float(len(match.pairs) / np.sqrt(len(probe["points"]) * len(enrolled["points"])))


@dataclass(frozen=True)
class PointMatcher(FixedMatcher):
    """Matches point patterns, and gives a person the score of their best sample."""

    limits: Limits
    similarity: Callable[[Arrays, Arrays, PointMatch], float] = paired_share

    def combine(self, features: Sequence[Features]) -> Template:
        return join_samples(features)

    def code(self, entry: Entry) -> Array:
        rows = np.concatenate([sample["descriptors"] for sample in split_samples(entry)])
        return unit_length(rows.mean(axis=0, dtype=np.float32))

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        ours = split_samples(probe)
        return np.array(
            [max(self.score(a, b) for a in ours for b in split_samples(each)) for each in entries]
        )

    def explain(self, probe: Entry, entry: Entry, trace: Trace) -> None:
        couples = [(a, b) for a in split_samples(probe) for b in split_samples(entry)]
        self.draw(*max(couples, key=lambda couple: self.score(*couple)), trace)

    def score(self, probe: Arrays, enrolled: Arrays) -> float:
        """Returns the score of one sample against another."""
        return self.similarity(probe, enrolled, self.align(probe, enrolled))

    def align(self, probe: Arrays, enrolled: Arrays) -> PointMatch:
        ours, theirs = (each["descriptors"].astype(np.float32) for each in (probe, enrolled))
        similarities = (ours @ theirs.T).ravel()
        best = np.argpartition(similarities, -min(_CANDIDATES, len(similarities)))[-_CANDIDATES:]
        candidates = np.array(np.divmod(best, len(theirs))).T
        return match_points(probe["points"], enrolled["points"], self.limits, candidates)

    def draw(self, probe: Arrays, enrolled: Arrays, trace: Trace) -> None:
        title = "Matched pairs (green) of probe (orange) and enrolled (blue) points"
        trace.picture(title, lambda: _side_by_side(probe, enrolled, self.align(probe, enrolled)))


def _side_by_side(probe: Arrays, enrolled: Arrays, match: PointMatch) -> Array:
    """Draws the aligned probe beside the enrolled points, so a true match's lines are parallel."""
    ours, theirs = match.move(probe["points"]), enrolled["points"][:, :2]
    both = np.concatenate([ours, theirs])
    corner, zoom = both.min(axis=0), 0.9 * _PICTURE_PX / np.ptp(both, axis=0).max()
    left, right = ((each - corner) * zoom + 0.05 * _PICTURE_PX for each in (ours, theirs))
    right[:, 0] += _PICTURE_PX
    lines = np.stack([left[match.pairs[:, 0]], right[match.pairs[:, 1]]], axis=1)
    picture = with_lines(np.zeros((_PICTURE_PX, 2 * _PICTURE_PX)), lines, GREEN)
    return with_points(with_points(picture, left, ORANGE), right, BLUE)
