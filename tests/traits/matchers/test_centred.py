import numpy as np
import pytest

from edged.traits.matchers.centred import CentredMatcher, centred_features

DIMENSIONS = 100
MATCHER = CentredMatcher(floor=1.0, spread=DIMENSIONS)


def person(seed, visit=0):
    own = np.random.default_rng(seed).normal(5, 1, DIMENSIONS)
    rows = own + np.random.default_rng([seed, visit + 1]).normal(0, 0.2, (1, DIMENSIONS))
    return MATCHER.combine([centred_features(rows, 1.0, "", sides=[0])])


def scores(enrolled, probes):
    model = MATCHER.fit(enrolled)
    entries = [model.project(each) for each in enrolled]
    return np.array([model.compare(model.project(probe), entries) for probe in probes])


@pytest.mark.parametrize("people", [1, 2, 5, 100])
def test_strangers_score_alike_in_a_gallery_of_any_size(people):
    enrolled = [person(seed) for seed in range(people)]
    strangers = scores(enrolled, [person(seed) for seed in range(500, 530)])
    assert strangers.mean() == pytest.approx(-np.log(2) / 2, abs=0.08)
    assert scores(enrolled, [person(0, visit=1)])[0, 0] > strangers.max() + 0.5
