import numpy as np
import pytest

from edged.traits.matchers.sequence import SequenceMatcher, sequence_features


def bump(centre, height=1.0):
    return height * np.exp(-(((np.arange(100) - centre) / 3) ** 2))[:, np.newaxis]


def scores(warp, probe, people):
    matcher = SequenceMatcher(warp)
    templates = [
        matcher.combine([sequence_features(points, 1) for points in samples])
        for samples in ([probe], *people)
    ]
    return matcher.fit(templates[1:]).compare(templates[0], templates[1:])


@pytest.mark.parametrize(("warp", "best"), [(0.1, 0), (0, 1)])
def test_only_warping_forgives_a_shift(warp, best):
    assert scores(warp, bump(50), [[bump(56)], [bump(50, 0.7)]]).argmax() == best


def test_a_person_scores_as_their_nearest_sample():
    both, near = scores(0, bump(50), [[bump(20), bump(51)], [bump(51)]])
    assert both == pytest.approx(near)


def test_scores_do_not_depend_on_the_units():
    small, large = (scores(0.1, bump(50, unit), [[bump(53, 2 * unit)]]) for unit in (1, 1000))
    np.testing.assert_allclose(small, large, rtol=1e-4)
