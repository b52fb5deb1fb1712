from types import SimpleNamespace

import pytest

from edged.enrollment.agreement import first_disagreement
from edged.enrollment.checks import Candidate, first_objection
from edged.recognition.gallery import Gallery
from edged.records.trait import Trait
from edged.traits.trace import NO_TRACE
from tests.rig import vectors
from tests.rig.vectors import FACE, gallery, method, sample

METHODS = [method()]
STAMP = method().stamp


def objection(fitted, people, methods=METHODS):
    catalog = SimpleNamespace(gallery_methods=lambda traits: methods if traits else [])
    batch = {person: Candidate(features, {FACE}) for person, features in people.items()}
    return first_objection(catalog, fitted, batch)


def again(seed):
    """Other samples of the same person."""
    return vectors.features(METHODS, seed, make=lambda s, trait, visit: sample(s, trait, visit + 5))


@pytest.mark.parametrize(("present", "new"), [(0, 1), (0, 2), (1, 1), (20, 5), (0, 200)])
def test_an_honest_batch_passes(present, new):
    batch = vectors.enrolled(METHODS, range(present, present + new), samples=3)
    assert objection(gallery(present), batch) is None


@pytest.mark.parametrize("present", [1, 20, 600])
def test_someone_already_enrolled_is_named(present):
    why = objection(gallery(present), {"new": again(0)})
    assert why == "new looks like p0, who is already enrolled"


def test_more_samples_of_the_same_id_pass():
    assert objection(gallery(20), {"p0": again(0)}) is None


@pytest.mark.parametrize("others", [1, 4, 60])
def test_someone_twice_in_a_batch_is_named(others):
    batch = vectors.enrolled(METHODS, range(others)) | {"twin": again(0)}
    assert objection(Gallery(), batch) == "p0 and twin look like one person"


def test_one_sample_under_two_ids_is_found_without_any_calibration():
    methods = [method(name="unmeasured")]
    batch = dict.fromkeys("ab", vectors.features(methods, 0))
    assert objection(Gallery(), batch, methods) == "a and b were given the same sample"


@pytest.mark.parametrize("size", [1, 10, 70])
def test_a_sample_of_someone_else_is_named(size):
    batch = vectors.enrolled(METHODS, range(size), samples=5)
    batch["p0"][STAMP][4] = vectors.features(METHODS, vectors.STRANGER)[STAMP][0]
    assert objection(Gallery(), batch) == (
        "the thermal_face samples of p0 do not look like one person:"
        " number 5 of 5 is unlike the rest"
    )


def test_one_odd_walk_is_refused_only_when_it_is_clearly_someone_elses():
    methods = [method(Trait.SKELETON)]
    stamp = methods[0].stamp

    def with_a_walk_of(seed):
        batch = vectors.enrolled(methods, range(2), samples=5)
        batch["p0"][stamp][4] = methods[0].method.extract(
            {Trait.SKELETON: sample(seed, Trait.SKELETON)}, NO_TRACE
        )
        return first_disagreement(methods, batch)

    assert with_a_walk_of(vectors.STRANGER) is None
    assert "skeleton samples of p0" in with_a_walk_of(1)
