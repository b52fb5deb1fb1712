"""Joins ridges, shape and texture in one score, whichever of them two samples share.

Each part is scored in strangers' standard deviations, and k parts are summed and divided by √k,
so a stranger scores about the same with any of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.footprint.phase import PAIR_DISTANCE, ridge_similarity
from edged.traits.footprint.ridge_code import RIDGE_CODE_LENGTH, joined_code
from edged.traits.footprint.sole import (
    shape_similarities,
    sole_code,
    texture_similarities,
)
from edged.traits.matchers.points import PointMatcher, join_samples, split_samples
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.point_match import Limits

# The scale allows for the ridge period, which differs by a tenth from one patch to the next.
RIDGE_LIMITS = Limits(PAIR_DISTANCE, angle=0.45, scale=1.25)

_RIDGES = PointMatcher(RIDGE_LIMITS, ridge_similarity)
_SIMILARITIES = {"shape": shape_similarities, "texture": texture_similarities}

# Strangers' mean and deviation. Those of ridges are from fingers; the others are simulated, so
# a site's own people soon outweigh them.
_RIDGE_STRANGERS = (0.166, 0.03)
_SOLE_STRANGERS = {"shape": (4.3, 0.42), "texture": (0.13, 0.05)}
_SHIPPED_WEIGHT = 4  # people
_MOST_FITTED = 100  # people


class MinutiaMatcher(PointMatcher):
    def code(self, entry: Entry) -> Array:
        return joined_code(split_samples(entry))


class FootMatcher:
    def combine(self, features: Sequence[Features]) -> Template:
        return join_samples(features)

    def fit(self, people: Sequence[Template]) -> Model:
        soles = (_soles(split_samples(person)) for person in people[:_MOST_FITTED])
        firsts = [each[0] for each in soles if each]
        return FootModel({part: _strangers(part, firsts) for part in _SIMILARITIES})

    def restore(self, arrays: Arrays) -> Model:
        return FootModel(arrays)


@dataclass(frozen=True)
class FootModel(Model):
    strangers: Arrays  # mean and deviation, by part

    def project(self, template: Template) -> Entry:
        return template

    def code(self, entry: Entry) -> Array:
        """Of the whole foot where there is one. Its shape puts it far from every close-up."""
        samples = split_samples(entry)
        if not (soles := _soles(samples)):
            return joined_code(samples)
        codes = [sole_code(s["shape"], s["texture"]) for s in soles]
        return np.pad(np.mean(codes, axis=0), (0, RIDGE_CODE_LENGTH - len(codes[0])))

    def compare(self, probe: Entry, entries: Sequence[Entry]) -> Array:
        people = [split_samples(entry) for entry in entries]
        samples = [sample for person in people for sample in person]
        scores = np.max([self._scores(ours, samples) for ours in split_samples(probe)], axis=0)
        counts = np.array([len(person) for person in people])
        return np.maximum.reduceat(scores, np.cumsum(counts) - counts)

    def arrays(self) -> Arrays:
        return self.strangers

    def explain(self, probe: Entry, entry: Entry, trace: Trace) -> None:
        ours, samples = split_samples(probe)[0], split_samples(entry)
        best = samples[self._scores(ours, samples).argmax()]
        if "points" in ours and "points" in best:
            _RIDGES.draw(ours, best, trace)
        if "texture" in ours and "texture" in best:
            both = [ours["texture"], best["texture"]]
            trace.picture("Probe and enrolled soles", lambda: np.hstack(both))

    def _scores(self, probe: Arrays, samples: Sequence[Arrays]) -> Array:
        """A sample that shares no part with the probe scores 0, as the average stranger does."""
        sums, parts = np.zeros((2, len(samples)))
        for part in ("points", *_SIMILARITIES):
            shared = [at for at, each in enumerate(samples) if part in each and part in probe]
            if shared:
                sums[shared] += self._z_scores(part, probe, [samples[at] for at in shared])
                parts[shared] += 1
        return np.asarray(sums / np.sqrt(np.maximum(parts, 1)))

    def _z_scores(self, part: str, probe: Arrays, samples: Sequence[Arrays]) -> Array:
        if part == "points":
            scores = np.array([_RIDGES.score(probe, sample) for sample in samples])
            mean, deviation = _RIDGE_STRANGERS
        else:
            scores = _SIMILARITIES[part](probe[part], np.stack([each[part] for each in samples]))
            mean, deviation = self.strangers[part]
        return np.asarray((scores - mean) / deviation)


def _soles(samples: Sequence[Arrays]) -> list[Arrays]:
    return [sample for sample in samples if "shape" in sample]


def _strangers(part: str, soles: Sequence[Arrays]) -> Array:
    """The shipped mean and deviation, moved towards those between these people."""
    mean, deviation = _SOLE_STRANGERS[part]
    if len(soles) < 2:
        return np.array([mean, deviation])
    rows = np.stack([sole[part] for sole in soles])
    compare = _SIMILARITIES[part]
    scores = np.concatenate([compare(rows[at], rows[:at][-10:]) for at in range(1, len(rows))])
    own = (len(soles) - 1) / (len(soles) - 1 + _SHIPPED_WEIGHT)
    variance = own * scores.var() + (1 - own) * deviation**2
    # Never under the shipped mean: a few unlike people must not flatter the next stranger.
    return np.array([max(mean, own * scores.mean() + (1 - own) * mean), np.sqrt(variance)])
