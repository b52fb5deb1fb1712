import functools

import numpy as np
import pytest

from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.thermal_face.default.field import DETAIL, extract_field
from edged.traits.thermal_face.default.matcher import FieldMatcher
from edged.traits.trace import NO_TRACE
from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson
from sensors.simulated.thermal_face import Scene, render

PEOPLE = range(10)
MATCHER = FieldMatcher()


@functools.cache
def features(seed, visit, **scene):
    image = render(SimulatedPerson.from_seed(seed), visit, Scene(**scene))
    return extract_field(Sample(Trait.THERMAL_FACE, Recording(image[np.newaxis])), NO_TRACE)


def scores(enrolled_scene, probe_scene, fitted=PEOPLE):
    people = [MATCHER.combine([features(seed, 0, **enrolled_scene)]) for seed in PEOPLE]
    model = MATCHER.fit([people[seed] for seed in fitted])
    entries = [model.project(person) for person in people]
    probes = [MATCHER.combine([features(seed, 1, **probe_scene)]) for seed in PEOPLE]
    return np.array([model.compare(model.project(probe), entries) for probe in probes])


def strangers(table):
    return table[~np.eye(len(table), dtype=bool)]


@pytest.mark.parametrize(
    "scene", [{"glasses": True, "tilt_deg": 15}, {"turn_deg": 12}, {"room_c": 30}], ids=str
)
def test_everyone_outscores_every_stranger_in_another_scene(scene):
    table = scores({}, scene)
    assert table.diagonal().min() > strangers(table).max()


def test_glasses_do_not_make_strangers_alike():
    bare, spectacled = (strangers(scores(each, each)) for each in ({}, {"glasses": True}))
    assert spectacled.mean() < bare.mean() + bare.std() / 2


@pytest.mark.parametrize("fitted", [[0], [0, 1], [0, 1, 2]], ids=str)
def test_strangers_score_alike_at_small_sites_and_larger(fitted):
    small, larger = strangers(scores({}, {}, fitted)), strangers(scores({}, {}))
    assert small.mean() == pytest.approx(larger.mean(), abs=larger.std() / 2)


def test_the_average_face_of_a_large_site_keeps_the_scale_and_everyone_apart():
    small, large = (scores({}, {"turn_deg": 12}, list(PEOPLE) * times) for times in (1, 10))
    assert large.diagonal().min() > strangers(large).max()
    assert strangers(large).mean() == pytest.approx(strangers(small).mean(), abs=0.02)
    assert strangers(large).std() == pytest.approx(strangers(small).std(), rel=0.2)


def test_an_unusual_view_is_kept_among_many_like_ones():
    spectacled = features(0, 9, glasses=True)
    fields = MATCHER.combine([*(features(0, visit) for visit in range(6)), spectacled])["views"]
    assert len(fields) == 4
    assert any(np.array_equal(field, spectacled.arrays["patches"]) for field in fields)


def test_a_persons_code_is_nearest_their_own():
    people = [MATCHER.combine([features(seed, 0)]) for seed in PEOPLE]
    probes = [MATCHER.combine([features(seed, 1, turn_deg=12)]) for seed in PEOPLE]
    model = MATCHER.fit(people)
    codes = np.array([model.code(model.project(each)) for each in people + probes])
    gaps = np.linalg.norm(codes[len(people) :, np.newaxis] - codes[: len(people)], axis=2)
    assert gaps.argmin(axis=1).tolist() == list(PEOPLE)


def test_a_saturated_face_bears_a_handicap():
    image = render(SimulatedPerson.from_seed(0), 0, Scene())
    clipped = np.minimum(image, np.median(image[35:85, 62:98]))
    saturated = extract_field(Sample(Trait.THERMAL_FACE, Recording(clipped[np.newaxis])), NO_TRACE)
    assert DETAIL.handicap(saturated).whole > DETAIL.handicap(features(0, 0)).whole + 0.01
