from dataclasses import replace
from types import SimpleNamespace

import pytest

from edged.enrollment.consistency import first_disagreement
from edged.enrollment.objections import Enrollee, first_objection, revoked_objection
from edged.recognition.gallery import Gallery
from edged.records.trait import Trait
from edged.traits.trace import NO_TRACE
from tests.rig import vectors
from tests.rig.vectors import EYE, FACE, gallery, method, sample

METHODS = [method()]
STAMP = method().stamp


def objection(fitted, people, methods=METHODS):
    catalog = SimpleNamespace(gallery_methods=lambda traits: methods if traits else [])
    batch = {person: Enrollee(features, {FACE}) for person, features in people.items()}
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


@pytest.mark.parametrize("size", [1, 10])
def test_several_samples_each_of_two_people_are_not_one_person(size):
    batch = vectors.enrolled(METHODS, range(size), samples=3)
    batch["p0"][STAMP] += vectors.features(METHODS, vectors.STRANGER, samples=3)[STAMP]
    assert "thermal_face samples of p0" in objection(Gallery(), batch)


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


class SmallSite:
    """People p0, p1… with three samples under each method."""

    def __init__(self, size, methods=METHODS):
        self.stored = vectors.enrolled(methods, range(size), samples=3)
        self.gallery = Gallery.fit(methods, self.stored)
        self.methods = {each.method.traits[0]: each for each in [method(EYE), *methods]}

    def gallery_methods(self, traits):
        return [self.methods[trait] for trait in traits]

    def candidate(self, person, seeds, first_visit=5):
        """`seeds` says, for each trait, whose each new sample is."""
        stored = self.stored.get(person, {})
        features = dict(stored)
        for trait, each in seeds.items():
            configured = self.methods[trait]
            new = [
                configured.method.extract({trait: sample(seed, trait, visit)}, NO_TRACE)
                for visit, seed in enumerate(each, first_visit)
            ]
            features[configured.stamp] = [*stored.get(configured.stamp, []), *new]
        return Enrollee(features, set(seeds), stored)

    def objection(self, seeds):
        return first_objection(self, self.gallery, {"p0": self.candidate("p0", seeds)})

    def with_p0_revoked(self, **batch):
        return revoked_objection(self, self.gallery, batch, {"p0": self.stored["p0"]})


OTHER = vectors.STRANGER
TUNED = [replace(method(), tuning="changed")]
UNMEASURED = [method(name="unmeasured")]


@pytest.mark.parametrize("methods", [METHODS, TUNED, [method(Trait.SKELETON)]])
@pytest.mark.parametrize("size", [1, 5])
def test_new_samples_must_each_fit_the_stored_ones(size, methods):
    site, trait = SmallSite(size, methods), methods[0].method.traits[0]
    for seeds in ([0], [0] * 9):
        assert site.objection({trait: seeds}) is None
    for seeds in ([OTHER], [OTHER] * 9, [0, 0, 0, OTHER, OTHER]):
        assert "do not look like theirs" in site.objection({trait: seeds})


def test_a_new_trait_does_not_carry_a_mismatch_in_and_nor_does_one_that_matches():
    assert SmallSite(5).objection({FACE: [0], EYE: [0]}) is None
    assert "new thermal_face" in SmallSite(5).objection({FACE: [OTHER], EYE: [OTHER] * 3})
    assert "new retina" in SmallSite(5, [method(), method(EYE)]).objection(
        {FACE: [0], EYE: [OTHER]}
    )


def test_a_method_without_norms_verifies_nothing_until_the_site_calibrates_it():
    assert "cannot be compared" in SmallSite(2, UNMEASURED).objection({FACE: [0]})
    site = SmallSite(20, UNMEASURED)
    assert site.objection({FACE: [0, 0]}) is None
    assert "do not look like theirs" in site.objection({FACE: [OTHER, OTHER]})


@pytest.mark.parametrize(("size", "methods"), [(1, METHODS), (2, TUNED), (200, METHODS)])
def test_one_sample_of_a_revoked_person_stops_a_batch_for_good(size, methods):
    site = SmallSite(size, methods)
    assert site.with_p0_revoked(new=site.candidate("new", {FACE: [OTHER] * 3})) is None
    assert site.with_p0_revoked(p0=site.candidate("p0", {FACE: [0]})) is None
    for seeds in ([0], [0, *[OTHER] * 5]):
        found = site.with_p0_revoked(new=site.candidate("new", {FACE: seeds}))
        assert (found.why, found.is_final) == ("new looks like p0, who is revoked", True)


def test_a_revoked_persons_new_trait_is_not_shared_within_a_batch():
    site = SmallSite(2)
    batch = {"p0": site.candidate("p0", {EYE: [0, 0]}), "new": site.candidate("new", {EYE: [0]}, 9)}
    assert site.with_p0_revoked(**batch).is_final


def test_without_norms_a_revoked_persons_own_file_is_known_and_any_other_is_in_doubt():
    site = SmallSite(2, UNMEASURED)
    assert site.with_p0_revoked(new=site.candidate("new", {FACE: [0]}, first_visit=0)).is_final
    assert "cannot tell" in site.with_p0_revoked(new=site.candidate("new", {FACE: [0]})).why
