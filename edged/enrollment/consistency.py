"""Finds two people under one id.

A trait's first samples are matched against each other. Later ones are verified against the stored
ones. One stranger's samples agree with each other, so there the burden of proof is on the new
samples: they are refused unless they reach a z-score that strangers hardly ever do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from edged.recognition.calibration.norms import LIKE_A_STRANGER, LOW_QUANTILE, Norms
from edged.recognition.calibration.trials import (
    MOST_RESIDENTS,
    FeaturesByPerson,
    Trial,
    entry_of,
    genuine_trial,
    raw_scores,
    shuffled,
)
from edged.recognition.gallery import Enrolled, people_under
from edged.recognition.index import Index
from edged.recognition.probe import Probe
from edged.records.trait import Trait
from edged.traits.catalog import ConfiguredMethod
from edged.traits.contract import Features
from edged.vision.arrays import Array

_FALSE_ALARMS = 0.001  # for an honest batch of any size
_OUTLIER_SHARE = 1 / 3  # of a weak sample's z-score, at most: that quantile rests on few samples
_FOLDS = 4  # fits for each group of people; each leaves out every fourth sample
# Two walks or steps of one person, or two poses of a head, can differ as much as two people's.
_VARIABLE = {Trait.SKELETON, Trait.GAIT, Trait.FOOT_PRESSURE, Trait.DEPTH_FACE}
_PAIRED = {Trait.RETINA, Trait.FOOTPRINT}  # someone may enrol both the left and the right
_LEAST_GROUP = 2  # samples; one alone is found as an outlier


def first_disagreement(methods: Sequence[ConfiguredMethod], batch: Enrolled) -> str | None:
    """Returns whose samples do not look like one person, if anyone's.

    A method without shipped norms cannot tell: nothing says how alike its samples should be.
    """
    samples = sum(len(each) for features in batch.values() for each in features.values())
    order = shuffled(batch)
    for configured in methods:
        people = people_under(configured, batch, order)
        traits = " and ".join(configured.method.traits)
        for group in np.array_split(list(people), len(people) // MOST_RESIDENTS + 1):
            part = {person: people[person] for person in group.tolist()}
            for person, position in _outliers(configured, part, samples):
                return (
                    f"the {traits} samples of {person} do not look like one person:"
                    f" number {position + 1} of {len(people[person])} is unlike the rest"
                )
            for person in _split_in_two(configured, part, samples):
                return f"the {traits} samples of {person} look like those of two people"
    return None


def nearest_norms(configured: ConfiguredMethod, people: int) -> Norms | None:
    """Returns the method's shipped norms, though they were measured at its default settings."""
    return Norms.shipped(replace(configured, tuning=""), people)


def _outliers(
    configured: ConfiguredMethod, people: FeaturesByPerson, samples: int
) -> Iterator[tuple[str, int]]:
    """Yields each sample that is very weak, or weak and clearly someone else's, worst first."""
    norms = nearest_norms(configured, len(people)) if people else None
    if not norms:
        return
    limit = _limit(norms, samples) if _VARIABLE.isdisjoint(configured.method.traits) else -np.inf
    clearly = -special.ndtri(_FALSE_ALARMS / (samples * len(people)))
    found = []
    for fold in range(_FOLDS):
        if trial := genuine_trial(configured.method, people, fold, _FOLDS):
            z_scores = norms.trial_z_scores(trial)
            own = z_scores[trial.is_genuine]
            is_misfiled = (own < LIKE_A_STRANGER) & (z_scores.max(axis=1) > clearly)
            for at in np.flatnonzero((own < limit) | is_misfiled).tolist():
                person = trial.visitors[at]
                found.append((own[at], person, fold + _FOLDS * trial.visitors[:at].count(person)))
    yield from ((person, position) for _, person, position in sorted(found))


def _split_in_two(
    configured: ConfiguredMethod, people: FeaturesByPerson, samples: int
) -> Iterator[str]:
    """Yields those with two groups of samples, where each sample agrees only with its own group."""
    method = configured.method
    many = {person: each for person, each in people.items() if len(each) >= 2 * _LEAST_GROUP}
    norms = nearest_norms(configured, len(people)) if many else None
    if not norms or (_VARIABLE | _PAIRED).intersection(method.traits):
        return
    model = method.fit([method.combine(each) for each in people.values()])
    near, far = dict(people), {}
    for person, (first, *rest) in many.items():
        probe, *entries = (entry_of(method, model, [each]) for each in (first, *rest))
        scores = raw_scores(model, probe, entries)
        order = np.argsort(scores)
        # The groups part at the widest gap in likeness to the first sample.
        cut = _LEAST_GROUP + int(np.diff(scores[order])[_LEAST_GROUP - 1 :].argmax())
        far[person] = [rest[at] for at in order[:cut]]
        near[person] = [first, *(rest[at] for at in order[cut:])]
    trial = Trial.run(method, near, far)
    own = norms.trial_z_scores(trial)[trial.is_genuine]
    for person in far:
        if own[np.equal(trial.visitors, person)].max() < _limit(norms, samples):
            yield person


def _limit(norms: Norms, samples: int) -> float:
    """Returns the z-score under which a sample is an outlier. Large batches have more by chance."""
    further = special.ndtri(_FALSE_ALARMS / samples) / special.ndtri(LOW_QUANTILE)
    # The strong traits have a long upper half, which says nothing about their lower one.
    spread = np.clip(
        norms.genuine_median - norms.enrolment_p02, 0, max(norms.enrolment_p02, LIKE_A_STRANGER)
    )
    ceiling = min(_OUTLIER_SHARE * max(norms.genuine_p02, norms.enrolment_p02), LIKE_A_STRANGER)
    return float(min(norms.enrolment_p02 - (further - 1) * spread, ceiling))


# The z-score to reach: a weak visit of a resident, within these bounds. One stranger's sample in
# 330 reaches the lower at most, and one in 30,000 the upper; tests/benchmarks/enrolment.py.
_LEAST_THRESHOLD, _MOST_THRESHOLD = 2.75, 4.0
_LEAST_THRESHOLD_OF_ONE = 2.4  # against one stored sample, so that people can add one at a time
_BATCH_ALLOWANCE = 0.75  # off the threshold, for one sample of a batch that reaches it on average


def unverified(
    index: Index, person: str, stored: Sequence[Features], new: Sequence[Features]
) -> list[int]:
    """Returns the positions of the new samples that are not shown to be this person's."""
    least = _LEAST_THRESHOLD if len(stored) > 1 else _LEAST_THRESHOLD_OF_ONE
    threshold = np.clip(index.calibration.norms.genuine_p02, least, _MOST_THRESHOLD)
    z_scores = _z_scores(index, person, new)
    weak = np.flatnonzero(z_scores < threshold).tolist()
    if not weak or z_scores.mean() < threshold:
        return weak
    # The verified samples may be of the same day as the weak ones, and so nearer to them.
    verified = [each for at, each in enumerate(new) if at not in weak]
    entry = entry_of(index.configured.method, index.model, [*stored, *verified])
    widened = replace(index, held={**index.held, person: entry})
    again = _z_scores(widened, person, [new[at] for at in weak])
    return [
        at
        for at, z_score in zip(weak, again, strict=True)
        if z_score < threshold - _BATCH_ALLOWANCE
    ]


def _z_scores(index: Index, person: str, samples: Sequence[Features]) -> Array:
    z_scores = np.concatenate([Probe(index, each).z_scores([person]) for each in samples])
    return np.asarray(np.nan_to_num(z_scores))  # no entry is no evidence
