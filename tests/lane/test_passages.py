"""Cards, several sensors, and whole samples beside streams."""

from dataclasses import replace

import numpy as np
import pytest

from edged.lane.lane import JUST_ADMITTED_S, Captured
from edged.lane.visits import Visit
from edged.recognition.recognise import recognise_with_probes
from edged.records.trait import Trait
from sensors.frame import Frame
from tests.rig.people import PROBE, STRANGER, recording
from tests.rig.scenes import blank, picture
from tests.rig.stage import SETTINGS, Stage

MMW, FACE = "mmw_body", "thermal_face"


def show(stage, seconds, **seeds):
    """None is an empty view. A sensor that is not named is silent."""
    views = {}
    for name, seed in seeds.items():
        (trait,) = stage.traits[name]
        views[name] = blank(trait) if seed is None else stage.live(picture(trait, seed))
    stage.play(seconds, **views)


def drop(stage, seed, ago_s=0.0):
    stage.lane.add("face", Frame(stage.now_s - ago_s, recording(FACE, seed, PROBE)))


def test_a_sample_is_extracted_once_however_many_looks_use_it():
    stage = Stage(portal=MMW)
    show(stage, 1, portal=None)
    show(stage, 2, portal=1)
    (sample,), _, _ = stage.looks[0]
    (rated,) = sample.features.values()
    for _ in range(2):
        verdict, (probe,) = recognise_with_probes(stage.gallery, [sample], SETTINGS)
        assert verdict.person == "p1"
        assert probe.features is rated
    assert not replace(sample).features  # A crop must not pass for the whole sample.


def test_a_card_after_a_reject_is_a_new_attempt_against_its_holder():
    stage = Stage(body=MMW)
    show(stage, 1, body=None)
    show(stage, 3, body=STRANGER)
    stage.card("p1")
    show(stage, 3, body=STRANGER)
    assert [(each.claimed, each.verdict.person) for each in stage.outcomes] == [
        (None, None),
        ("p1", None),
    ]
    assert [claim for _, claim, _ in stage.looks] == [None] * 3 + ["p1"] * 3


def test_a_crowd_does_not_hide_a_look_that_failed():
    alone = np.hstack([picture(MMW, STRANGER), blank(MMW)])
    both, empty = np.hstack([picture(MMW, STRANGER), picture(MMW, 2)]), np.hstack([blank(MMW)] * 2)
    stage = Stage(body=MMW)
    stage.play(1, body=stage.live(empty))
    while not stage.looks:
        stage.play(0.1, body=stage.live(alone))
        assert stage.now_s < 110
    for image in (both, empty):
        stage.play(2, body=stage.live(image))
    verdict = stage.outcomes[0].verdict
    assert (verdict.reason, verdict.follows_failed_look) == ("multiple_people", True)


def test_swapping_cards_wins_no_more_looks():
    stage = Stage(body=MMW)
    show(stage, 1, body=None)
    for turn in range(20):
        if not stage.outcomes:
            stage.card(f"p{turn % 2}")
            show(stage, 0.3, body=STRANGER)
    assert len(stage.outcomes) == 1
    assert [claim for _, claim, _ in stage.looks].count("p0") <= 3


def test_the_card_of_someone_just_admitted_opens_nothing_until_later():
    stage = Stage(body=MMW)
    show(stage, 1, body=None)
    show(stage, 2, body=1)
    stage.card("p1")
    show(stage, JUST_ADMITTED_S, body=1)
    assert stage.told == ["p1"]
    stage.card("p1")
    show(stage, 1, body=1)
    assert stage.told == ["p1", "p1"]


def swaying(stage, image):
    """Someone who never stands still can take another's place without a cut."""
    return lambda at_s: stage.live(np.roll(image, int(12 * np.sin(5 * at_s)), axis=1))(at_s)


@pytest.mark.parametrize(("opens", "decide_seconds"), [(False, 5), (True, 30)])
def test_a_card_is_not_confirmed_by_an_old_or_spent_sample(opens, decide_seconds):
    stage = Stage(body=MMW, lane={"decide_seconds": decide_seconds})
    if not opens:
        stage.lane.on_admitted = lambda *_: None  # as when a rule asks for the card
    show(stage, 1, body=None)
    stage.play(2, body=swaying(stage, picture(MMW, 1)))
    too_poor_to_replace_it = swaying(stage, picture(MMW, STRANGER)[::-1])
    stage.play(JUST_ADMITTED_S, body=too_poor_to_replace_it)
    stage.card("p1")
    stage.play(1, body=too_poor_to_replace_it)
    show(stage, 1, body=None)
    assert [each.verdict.person for each in stage.outcomes] == ["p1", None]


@pytest.mark.parametrize("stays", [True, False])
def test_a_driver_that_restarts_within_a_stall_gives_no_second_decision(stays):
    stage = Stage(body=MMW)
    show(stage, 1, body=None)
    show(stage, 2, body=1)
    stage.play(1.5)
    stage.restart("body")
    for seed in (1 if stays else None, None, 2):
        show(stage, 2, body=seed)
    assert stage.told == ["p1", "p2"]


def test_a_card_shown_behind_someone_admitted_waits_for_its_holder():
    stage = Stage(body=MMW)
    show(stage, 1, body=None)
    show(stage, 1, body=1)
    stage.card("p2")
    for seed in (1, None, 2):
        show(stage, 1, body=seed)
    assert [(each.claimed, each.verdict.person) for each in stage.outcomes] == [
        (None, "p1"),
        ("p2", "p2"),
    ]


def test_two_cameras_make_one_decision_even_when_one_sees_the_person_later():
    stage = Stage(body=MMW, face=FACE)
    show(stage, 1, body=None, face=None)
    show(stage, 2, body=1, face=1)
    assert set(stage.outcomes[0].verdict.scores) == {MMW, FACE}
    for body, face in [(None, None), (2, None), (None, None), (None, 2), (None, None)]:
        show(stage, 1, body=body, face=face)
    assert stage.told == ["p1", "p2"]


@pytest.mark.parametrize(
    ("gap_s", "body", "face", "told"),
    [
        (4, None, 1, ["p1"]),
        (4, None, 2, ["p1", "p2"]),
        (4, None, STRANGER, ["p1", "no_match"]),
        (4, 1, None, ["p1", "p1"]),
        (JUST_ADMITTED_S, None, 1, ["p1", "p1"]),
    ],
)
def test_a_slow_walker_is_not_admitted_again_at_the_next_camera(gap_s, body, face, told):
    stage = Stage(body=MMW, face=FACE)
    show(stage, 1, body=None, face=None)
    show(stage, 2, body=1, face=None)
    show(stage, gap_s, body=None, face=None)
    show(stage, 6, body=body, face=face)
    assert stage.told == told


def test_a_face_that_lingers_is_not_the_next_persons():
    stage = Stage(body=MMW, face=FACE)
    show(stage, 1, body=None, face=None)
    show(stage, 2, body=1, face=1)
    show(stage, 7, body=STRANGER, face=1)
    assert stage.told == ["p1", "no_match"]
    assert {each.trait for samples, _, _ in stage.looks[1:] for each in samples} == {MMW}


def test_a_silent_stream_costs_no_decision():
    stage = Stage(body=MMW, face=FACE)
    show(stage, 1, body=None, face=None)
    for seed in (1, None, 2, None):
        show(stage, 1, body=seed)
    assert stage.told == ["p1", "p2"]


def test_a_whole_sample_joins_the_passage_that_it_falls_in_or_just_before():
    stage = Stage(body=MMW, face=FACE, whole=["face"])
    show(stage, 1, body=None)
    drop(stage, 1)
    for seed in (None, 1, None):
        show(stage, 1, body=seed)
    show(stage, 0.3, body=2)
    drop(stage, 2)
    show(stage, 1, body=2)
    assert stage.told == ["p1", "p2"]
    assert all(set(each.verdict.scores) == {MMW, FACE} for each in stage.outcomes)


def test_a_whole_sample_that_comes_late_is_not_the_next_persons():
    stage = Stage(body=MMW, face=FACE, whole=["face"])
    for seed in (None, 1, STRANGER):
        show(stage, 1, body=seed)
    drop(stage, 1)
    show(stage, 6, body=STRANGER)
    assert stage.told == ["p1", "no_match"]
    assert not any(each.trait == FACE for samples, _, _ in stage.looks for each in samples)


def test_a_whole_sample_in_an_empty_lane_is_a_visit_of_its_own():
    stage = Stage(body=MMW, face=FACE, whole=["face"])
    show(stage, 1, body=None)
    drop(stage, 1)
    show(stage, 3, body=None)
    assert [type(each) for each in stage.outcomes] == [Visit]


def test_a_passage_that_was_captured_is_never_decided():
    stage = Stage(body=MMW)
    show(stage, 1, body=None)
    stage.is_capturing = True
    show(stage, 0.5, body=1)
    stage.is_capturing = False
    stage.card("p1")
    show(stage, 8, body=1)
    (captured,) = stage.outcomes
    assert isinstance(captured, Captured)
    assert [each.sample.trait for each in captured.samples] == [Trait.MMW_BODY]
    assert stage.looks == []
