"""Frozen, looping and stalled streams."""

from edged.lane.feed import FROZEN_S
from tests.rig.people import STRANGER
from tests.rig.scenes import blank, noisy, picture
from tests.rig.stage import Stage

MMW = "mmw_body"


def begun(**more):
    stage = Stage(camera=MMW, **more)
    stage.play(1, camera=blank(MMW))
    return stage


def test_a_loop_opens_nothing_on_its_second_pass():
    stage = begun()
    loop = [noisy(picture(MMW, 1), stage.random) for _ in range(15)] + [blank(MMW)] * 10
    for frame in loop * 3:
        stage.play(0, camera=frame)
    assert stage.told == ["p1", "not_live", "not_live"]


def test_the_same_picture_in_a_later_visit_is_refused_even_after_a_restart():
    stage = begun()
    for _ in range(2):
        stage.play(2, camera=picture(MMW, 1))
        stage.play(1, camera=blank(MMW))
        stage.restart("camera")
        stage.play(1, camera=blank(MMW))
    stage.play(2, camera=picture(MMW, 1, 11))
    assert stage.told == ["p1", "not_live", "p1"]


def test_a_feed_that_was_frozen_from_the_start_is_refused():
    stage = Stage(camera=MMW)
    stage.play(FROZEN_S + 2, camera=picture(MMW, 1))
    assert stage.told == ["not_live"]


def test_a_frozen_picture_answers_no_card_and_the_feed_recovers():
    stage = begun()
    stage.play(FROZEN_S + 1, camera=picture(MMW, 1))
    assert stage.lane.feeds["camera"].is_frozen
    stage.card("p1")
    stage.play(2, camera=picture(MMW, 1))
    stage.claimed = None
    stage.play(1, camera=blank(MMW))
    stage.play(2, camera=picture(MMW, 2))
    assert stage.told == ["p1", "p2"]


def test_a_feed_that_stalls_on_someone_never_admits_them_when_it_resumes():
    for restarts in (False, True):
        stage = begun()
        stage.play(0.1, camera=stage.live(picture(MMW, 1)))
        stage.play(4)
        if restarts:
            stage.restart("camera")
        stage.play(4, camera=stage.live(picture(MMW, 1)))
        assert not any(each.verdict.person for each in stage.outcomes)
        stage.play(1, camera=blank(MMW))
        stage.play(1, camera=stage.live(picture(MMW, 1)))
        assert stage.told[-1] == "p1"


def test_someone_admitted_before_a_stall_is_not_admitted_again_after_it():
    stage = begun()
    stage.play(1, camera=stage.live(picture(MMW, 1)))
    stage.play(20)
    stage.restart("camera")
    stage.play(4, camera=stage.live(picture(MMW, 1)))
    assert stage.told == ["p1"]


def test_frames_that_were_buffered_during_a_stall_open_nothing():
    stage = begun()
    stage.play(4)
    stage.play(0.8, camera=stage.live(picture(MMW, 1)))
    stage.play(2, camera=blank(MMW))
    assert stage.told == []


def test_a_picture_that_is_still_there_after_a_stall_gets_no_second_decision():
    stage = begun()
    stage.play(6, camera=picture(MMW, STRANGER))
    stage.play(3)
    stage.restart("camera")
    stage.play(3, camera=picture(MMW, STRANGER))
    stage.play(2, camera=picture(MMW, 1))
    assert stage.told == ["no_match", "p1"]


def test_a_looping_step_is_refused_though_it_is_only_offered_once_the_foot_has_gone():
    stage, peaks = Stage(mat="foot_pressure", residents=6), picture("foot_pressure", 1)
    for _ in range(2):
        stage.play(1, mat=blank("foot_pressure"))
        for eighths in range(4, 9):
            stage.play(0, mat=peaks * eighths // 8)
    stage.play(1, mat=blank("foot_pressure"))
    assert stage.told == ["p1", "not_live"]
