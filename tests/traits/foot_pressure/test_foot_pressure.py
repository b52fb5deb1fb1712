import cv2
import numpy as np
import pytest

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.contract import POOR_QUALITY
from edged.traits.foot_pressure import SPEC
from edged.traits.trace import NO_TRACE
from sensors.formats.image import read_pixels
from sensors.recording import Recording
from sensors.simulated.foot_pressure import capture
from sensors.simulated.person import SimulatedPerson

DEFAULT = SPEC.methods(SPEC.settings())[0]


def step(seed, visit):
    return capture(SimulatedPerson.from_seed(seed), visit).frames[0].astype(np.float32)


def features(image, **settings):
    method = SPEC.methods(SPEC.settings(**settings))[0]
    sample = Sample(Trait.FOOT_PRESSURE, Recording(image[np.newaxis]))
    return method.extract({Trait.FOOT_PRESSURE: sample}, NO_TRACE)


def scorer(enrolment):
    people = [DEFAULT.combine([features(image) for image in images]) for images in enrolment]
    model = DEFAULT.fit(people)
    entries = [model.project(person) for person in people]
    return lambda probe: model.compare(model.project(DEFAULT.combine([probe])), entries)


@pytest.fixture(scope="module")
def scores():
    return scorer([[step(seed, visit) for visit in range(3)] for seed in range(8)])


def turned(image, degrees):
    turn = cv2.getRotationMatrix2D((64, 80), degrees, 1)
    return cv2.warpAffine(np.pad(image, 40), turn, (160, 160))


def with_faulty_cells(image):
    mat = np.pad(image, 40)
    mat[5, 5] = mat[38, 60] = 300
    return mat


@pytest.mark.parametrize(
    "change",
    [
        lambda image: turned(image, 37),
        lambda image: turned(image, 200),
        lambda image: image[:, ::-1],
        lambda image: cv2.resize(image, None, fx=9, fy=9),
        lambda image: image / 1e6,
        lambda image: image + np.random.default_rng(0).normal(100, 2, image.shape),
        lambda image: np.where(image > 0, image, np.nan),
        with_faulty_cells,
        lambda image: image.max() - image,
    ],
    ids=["turned", "heel up", "mirrored", "large", "units", "offset", "NaN", "faults", "negative"],
)
def test_a_foot_is_recognised_however_it_lies_on_whatever_mat(scores, change):
    for seed in range(4):
        found = scores(features(change(step(seed, 5))))
        assert found[seed] > np.delete(found, seed).max() + 0.3


def test_oblong_cells_are_squared_by_the_setting(scores):
    squashed = cv2.resize(step(0, 5), None, fx=1, fy=2 / 3, interpolation=cv2.INTER_AREA)
    found = scores(features(squashed, cell_aspect=1.5))
    assert found[0] > found[1:].max() + 0.3


def test_a_person_may_enrol_two_unlike_feet():
    both = [step(0, 0), step(0, 1), step(9, 0)[:, ::-1], step(9, 1)[:, ::-1]]
    scores = scorer([both, *([step(seed, 0), step(seed, 1)] for seed in range(1, 6))])
    for foot in (step(0, 5), step(9, 5)[:, ::-1]):
        found = scores(features(foot))
        assert found[0] > found[1:].max() + 0.3


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda image: np.hstack([image, image[:, ::-1]]), "one foot"),
        (lambda image: image[:58], "off the mat"),
        (lambda image: 255.0 * (image > 0), "too even"),
        (lambda image: image // (image.max() / 3), "bit depth"),
        (lambda image: np.dstack([image, 0 * image, image]), "colour"),
        (lambda image: image[:0], "no foot"),
    ],
)
def test_what_is_not_the_pressure_of_one_whole_foot_is_unusable(spoil, message):
    with pytest.raises(Unusable, match=message):
        features(spoil(step(0, 0)))


def test_a_coarse_mat_lowers_the_quality():
    coarse = features(cv2.resize(step(0, 0), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    assert coarse.quality < 0.8 < features(step(0, 0)).quality
    assert "cells" in coarse.advice


def test_real_steps_are_fit_to_enrol_and_are_recognised(recordings):
    folders = sorted((recordings / "speedpp-foot-pressure").glob("subj*"))
    people = [[read_pixels(path) for path in sorted(each.glob("*.png"))] for each in folders]
    scores = scorer([steps[:5] for steps in people])
    probes = [(who, features(image)) for who, steps in enumerate(people) for image in steps[5:]]
    assert min(probe.quality for _, probe in probes) > POOR_QUALITY
    assert np.mean([scores(probe).argmax() == who for who, probe in probes]) >= 0.99
