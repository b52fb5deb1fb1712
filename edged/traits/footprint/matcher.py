"""Joins ridges, shape and texture in one score, whichever of them two samples share.

Each part is scored as a z-score among impostors, and k parts are summed and divided by √k,
so an impostor scores about the same with any of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.traits.contract import Arrays, Entry, Features, Model, Template
from edged.traits.footprint import parameters as params
from edged.traits.footprint.phase import ridge_similarity
from edged.traits.footprint.ridge_code import RIDGE_CODE_LENGTH, joined_code
from edged.traits.footprint.sole import shape_similarities, sole_code, texture_similarities
from edged.traits.matchers.points import PointMatcher, join_samples, split_samples
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.point_match import Limits

RIDGE_LIMITS = Limits(params.PAIR_DISTANCE, angle=params.PAIR_ANGLE, scale=params.MOST_SCALE)

_RIDGES = PointMatcher(RIDGE_LIMITS, ridge_similarity)
_SIMILARITIES = {"shape": shape_similarities, "texture": texture_similarities}

_MOST_FITTED = 100  # people


class MinutiaMatcher(PointMatcher):
    """Matches minutiae alone, as the paper does."""

    def code(self, entry: Entry) -> Array:
        return joined_code(split_samples(entry))


class FootMatcher:
    """Learns how impostors score on shape and texture in a gallery."""

    def combine(self, features: Sequence[Features]) -> Template:
        return join_samples(features)

    def fit(self, people: Sequence[Template]) -> Model:
        soles = (_soles(split_samples(person)) for person in people[:_MOST_FITTED])
        firsts = [each[0] for each in soles if each]
        return FootModel({part: _impostor_statistics(part, firsts) for part in _SIMILARITIES})

    def restore(self, arrays: Arrays) -> Model:
        return FootModel(arrays)


@dataclass(frozen=True)
class FootModel(Model):
    """Scores a probe by its best match among each person's samples."""

    impostors: Arrays  # mean and deviation, by part

    def project(self, template: Template) -> Entry:
        return template

    def code(self, entry: Entry) -> Array:
        """Returns the whole foot's code, if any; its shape puts it far from every close-up's."""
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
        return self.impostors

    def explain(self, probe: Entry, entry: Entry, trace: Trace) -> None:
        ours, samples = split_samples(probe)[0], split_samples(entry)
        best = samples[self._scores(ours, samples).argmax()]
        if "points" in ours and "points" in best:
            _RIDGES.draw(ours, best, trace)
        if "texture" in ours and "texture" in best:
            both = [ours["texture"], best["texture"]]
            trace.picture("Probe and enrolled soles", lambda: np.hstack(both))

    def _scores(self, probe: Arrays, samples: Sequence[Arrays]) -> Array:
        """Scores each sample. One that shares no part with the probe gets 0, as impostors do."""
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
            mean, deviation = params.RIDGE_IMPOSTORS
        else:
            scores = _SIMILARITIES[part](probe[part], np.stack([each[part] for each in samples]))
            mean, deviation = self.impostors[part]
        return np.asarray((scores - mean) / deviation)


def _soles(samples: Sequence[Arrays]) -> list[Arrays]:
    return [sample for sample in samples if "shape" in sample]


def _impostor_statistics(part: str, soles: Sequence[Arrays]) -> Array:
    """Returns the shipped mean and deviation, moved towards those between these people."""
    mean, deviation = params.SOLE_IMPOSTORS[part]
    if len(soles) < 2:
        return np.array([mean, deviation])
    rows = np.stack([sole[part] for sole in soles])
    compare = _SIMILARITIES[part]
    scores = np.concatenate([compare(rows[at], rows[:at][-10:]) for at in range(1, len(rows))])
    own = (len(soles) - 1) / (len(soles) - 1 + params.SHIPPED_WEIGHT)
    variance = own * scores.var() + (1 - own) * deviation**2
    # The shipped mean is a floor: a few unlike people must not flatter the next stranger.
    return np.array([max(mean, own * scores.mean() + (1 - own) * mean), np.sqrt(variance)])
