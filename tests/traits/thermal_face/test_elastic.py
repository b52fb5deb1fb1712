import numpy as np
import pytest

from edged.traits.thermal_face.elastic import (
    correlations,
    patches_displaced,
    patches_in_place,
    similarity,
)


def field(seed):
    inner = np.random.default_rng(seed).normal(0, 20, (18, 18, 9))
    return np.pad(inner, ((3, 3), (1, 1), (0, 0))).astype(np.int8)


def score(moving, fixed):
    return similarity(correlations(patches_displaced(moving), patches_in_place(fixed[None])))[0]


@pytest.mark.parametrize("shift", [(3, 0), (-2, 1), (0, -1)])
def test_a_shifted_field_matches_as_well_as_itself(shift):
    moved = np.roll(field(0), shift, axis=(0, 1))
    assert score(moved, field(0)) == pytest.approx(score(field(0), field(0)), abs=1e-3)


def test_unrelated_and_empty_fields_do_not_match():
    assert score(field(0), field(0)) > 1.5
    assert score(field(1), field(0)) < 0.2
    assert score(field(0) * 0, field(0) * 0) == 0
