"""Fits and calibrates one method, at a cost that stops growing at about a thousand people."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy import special

from edged.recognition.calibration.calibration import Calibration
from edged.recognition.calibration.trials import (
    COHORT,
    FeaturesByPerson,
    Trial,
    entry_of,
    genuine_trial,
    impostor_trials,
    raw_scores,
)
from edged.recognition.codes import Codes
from edged.recognition.dependence import PairZScores, pair_z_scores
from edged.recognition.index import Index
from edged.recognition.probe import Probe
from edged.traits.catalog import ConfiguredMethod
from edged.traits.contract import Features, Method, Model

MOST_CROSS_FITTED = 300  # people; a larger site can spare some from its model for good
_SPARED = 100
MOST_FITTED = 1000
_MOST_SAMPLED = 128  # entries that each spared person is compared with
_DEEP_RANK = 5  # the spared person whose best match marks the far tail; a few may have twins
_PANEL = 9  # people whose majority shows what sound features are like


def in_memory(empty: Index, people: FeaturesByPerson) -> Index:
    return replace(empty.changed(people), newcomers=frozenset())


def fit_index(
    configured: ConfiguredMethod,
    people: FeaturesByPerson,
    fill: Callable[[Index, FeaturesByPerson], Index] = in_memory,
) -> tuple[Index, PairZScores]:
    """The people come in shuffled order."""
    method, fitted = configured.method, _fitted(people)
    model = method.fit([method.combine(each) for each in fitted.values()])
    is_large = len(people) > MOST_CROSS_FITTED
    if is_large:
        strangers = [_spared_trial(configured, model, people)]
    else:
        strangers = impostor_trials(method, people)
    own = genuine_trial(method, _part(fitted, 0, MOST_CROSS_FITTED))
    calibration = Calibration.learn(configured, min(len(people), MOST_FITTED), strangers, own)
    cohort = _part(fitted, 0, COHORT)
    centre = np.mean([model.code(entry_of(method, model, each)) for each in cohort.values()], 0)
    index = fill(Index(configured, model, calibration, list(cohort), Codes.empty(centre)), people)
    if is_large:
        index = replace(index, calibration=_deepened(index, people))
    return index, pair_z_scores(calibration, strangers)


def basis(people: Iterable[str]) -> list[str]:
    """Of those given to `fit_index`, the ones of whom what it learns holds traces."""
    return list(islice(people, _SPARED + MOST_FITTED))


def damaged_among(method: Method, people: FeaturesByPerson) -> set[str]:
    """Returns those whose features the method cannot compare with most other people's."""
    panel = _part(people, 0, _PANEL).values()
    judges = [judge for features in panel if (judge := _judge_like(method, features))]
    for judge in judges:
        if 2 * sum(map(judge, panel)) > len(judges):
            return {person for person, features in people.items() if not judge(features)}
    return set(people)


def _judge_like(
    method: Method, reference: Sequence[Features]
) -> Callable[[Sequence[Features]], bool] | None:
    """Returns a test of whether features can be compared with these, unless these fail it."""

    def is_sound(features: Sequence[Features]) -> bool:
        with suppress(Exception):
            for part in (features, *([each] for each in features)):
                entry = entry_of(method, model, part)
                raw_scores(model, entry, [known, entry])
                raw_scores(model, known, [entry])
                if not np.isfinite([model.code(known), model.code(entry)]).all():
                    return False
            return all(0 <= each.quality <= 1 for each in features)
        return False

    with suppress(Exception):
        model = method.fit([method.combine(reference)])
        known = entry_of(method, model, reference)
        return is_sound if is_sound(reference) else None
    return None


def _fitted(people: FeaturesByPerson) -> FeaturesByPerson:
    is_large = len(people) > MOST_CROSS_FITTED
    return _part(people, _SPARED, _SPARED + MOST_FITTED) if is_large else people


def _spared_trial(configured: ConfiguredMethod, model: Model, people: FeaturesByPerson) -> Trial:
    """Against the cohort and a sample of the rest, whether the model saw them or not."""
    rest = len(people) - _SPARED - COHORT
    sampled = _part(people, _SPARED + COHORT, None, rest // (_MOST_SAMPLED - COHORT))
    residents = {**_part(people, _SPARED, _SPARED + COHORT), **sampled}
    spared = _part(people, 0, _SPARED)
    probes = {person: samples[:1] for person, samples in spared.items()}
    size = len(_fitted(people))
    return Trial.of(
        configured.method, model, size, residents, probes, _part(spared, 0, COHORT // 2)
    )


def _deepened(index: Index, people: FeaturesByPerson) -> Calibration:
    """Searching the whole gallery shows the tail nearly as far out as the threshold lies."""
    best = []
    for person, samples in _part(people, 0, _SPARED).items():
        probe = Probe(index, samples[0])
        others = [each for each in index.shortlist(probe.entry) if each != person]
        best.append(probe.z_scores(others).max())
    expected = -special.ndtri(_DEEP_RANK / (_SPARED * len(people)))
    return index.calibration.reaching(expected, np.sort(best)[-_DEEP_RANK])


def _part(
    people: FeaturesByPerson, start: int, stop: int | None, step: int = 1
) -> FeaturesByPerson:
    return {person: people[person] for person in islice(people, start, stop, step)}
