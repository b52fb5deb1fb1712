"""Fits and calibrates one method, at a cost that stops growing at about a thousand people."""

from dataclasses import replace

import numpy as np
from scipy import special

from edged.recognition.calibration import Calibration
from edged.recognition.cohort import COHORT
from edged.recognition.dependence import PairDeviates, pair_deviates
from edged.recognition.evidence import Probe
from edged.recognition.index import Index
from edged.recognition.trials import People, Trial, own_trial, stranger_trials
from edged.traits.catalog import Chosen
from edged.traits.contract import Model

_MOST_CROSS_FITTED = 300  # people; a larger site can spare some from its model for good
_SPARED = 100
MOST_FITTED = 1000
_MOST_SAMPLED = 128  # entries that each spared person is compared with
_DEEP_RANK = 5  # the spared person whose best match marks the far tail; a few may have twins


def fit_index(
    chosen: Chosen, people: People, earlier: Index | None = None
) -> tuple[Index, PairDeviates]:
    """The people come in shuffled order. Those of them in `earlier` have not changed since."""
    method, fitted = chosen.method, _fitted(people)
    model = method.fit([method.combine(each) for each in fitted.values()])
    is_large = len(people) > _MOST_CROSS_FITTED
    if is_large:
        strangers = [_spared_trial(chosen, model, people)]
    else:
        strangers = stranger_trials(method, people)
    own = own_trial(method, _part(fitted, 0, _MOST_CROSS_FITTED))
    calibration = Calibration.learn(chosen, min(len(people), MOST_FITTED), strangers, own)
    index = filled_index(empty_index(chosen, model, calibration, people), people, earlier)
    if is_large:
        index = replace(index, calibration=_deepened(index, people))
    return index, pair_deviates(calibration, strangers)


def empty_index(chosen: Chosen, model: Model, calibration: Calibration, people: People) -> Index:
    return Index(chosen, model, calibration, list(_fitted(people))[:COHORT])


def filled_index(empty: Index, people: People, earlier: Index | None = None) -> Index:
    """At a large site an enrolment seldom changes the model, and then nobody is projected again."""
    base = earlier if earlier and _is_same(earlier.model, empty.model) else empty
    gone: People = dict.fromkeys(base.entries.keys() - people.keys(), ())
    new = {person: features for person, features in people.items() if person not in base.entries}
    filled = base.changed({**gone, **new})
    return replace(empty, entries=filled.entries, people=filled.people, codes=filled.codes)


def _is_same(model: Model, other: Model) -> bool:
    ours, theirs = model.arrays(), other.arrays()
    return ours.keys() == theirs.keys() and all(np.array_equal(ours[k], theirs[k]) for k in ours)


def _fitted(people: People) -> People:
    is_large = len(people) > _MOST_CROSS_FITTED
    return _part(people, _SPARED, _SPARED + MOST_FITTED) if is_large else people


def _spared_trial(chosen: Chosen, model: Model, people: People) -> Trial:
    """Against the cohort and a sample of the rest, whether the model saw them or not."""
    rest = len(people) - _SPARED - COHORT
    sampled = _part(people, _SPARED + COHORT, None, rest // (_MOST_SAMPLED - COHORT))
    residents = {**_part(people, _SPARED, _SPARED + COHORT), **sampled}
    spared = _part(people, 0, _SPARED)
    probes = {person: samples[:1] for person, samples in spared.items()}
    size = len(_fitted(people))
    return Trial.of(chosen.method, model, size, residents, probes, _part(spared, 0, COHORT // 2))


def _deepened(index: Index, people: People) -> Calibration:
    """Searching the whole gallery shows the tail nearly as far out as the threshold lies."""
    best = []
    for person, samples in _part(people, 0, _SPARED).items():
        probe = Probe(index, samples[0])
        others = [each for each in index.shortlist(probe.entry) if each != person]
        best.append(probe.deviates(others).max())
    expected = -special.ndtri(_DEEP_RANK / (_SPARED * len(people)))
    return index.calibration.reaching(expected, np.sort(best)[-_DEEP_RANK])


def _part(people: People, start: int, stop: int | None, step: int = 1) -> People:
    return {person: people[person] for person in list(people)[start:stop:step]}
