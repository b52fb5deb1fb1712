"""Frozen, looping and stalled streams."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from edged.lane.feed import FROZEN_S
from sensors.frame import Plane
from tests.rig.people import STRANGER
from tests.rig.scenes import blank, noisy, picture, thermal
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


CODECS = {
    "raw": None,
    "mjpeg": ("mjpeg", 1_000_000, {}),
    "h264": ("libx264", 0, {"tune": "zerolatency", "preset": "ultrafast", "g": "10"}),
    "h264 at a set rate": ("libx264", 300_000, {"tune": "zerolatency", "g": "30"}),
}


def with_clock(view, codec="raw", row=18):
    """Returns the view with a ticking clock drawn on it, as it is after a real codec."""
    shown = view(0)
    if CODECS[codec]:
        name, bit_rate, options = CODECS[codec]
        encoder = av.CodecContext.create(name, "w")
        encoder.height, encoder.width = shown.shape
        encoder.pix_fmt = "yuvj420p" if name == "mjpeg" else "yuv420p"
        encoder.time_base, encoder.framerate = Fraction(1, 10), Fraction(10)
        encoder.bit_rate, encoder.options, encoder.thread_count = bit_rate, options, 1
        decoder = av.CodecContext.create(name.replace("libx", "h"), "r")

    def seen(time_s):
        image = view(time_s).copy()
        text = cv2.putText(np.zeros(image.shape, np.uint8), f"{time_s:04.1f}", (4, row), 0, 0.5, 1)
        image[text > 0] = shown.max()
        if not CODECS[codec]:
            return image
        frame = av.VideoFrame.from_ndarray(image, format="gray").reformat(format=encoder.pix_fmt)
        frame.pts = round(10 * time_s)
        (packet,) = encoder.encode(frame)
        return decoder.decode(packet)[0].to_ndarray(format="gray")

    return seen


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("row", [18, 180])
def test_a_camera_that_is_frozen_under_a_ticking_clock_is_refused(codec, row):
    stage = Stage(camera=MMW)
    frozen = noisy(picture(MMW, 1), stage.random, 8)
    stage.play(FROZEN_S + 2, camera=with_clock(lambda _: frozen, codec, row))
    assert stage.told == ["not_live"]
    assert stage.lane.feeds["camera"].is_frozen


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize(("levels", "sway_px"), [(10, 0), (1, 2)])
def test_someone_who_stands_under_a_clock_gets_in_by_noise_or_sway(codec, levels, sway_px):
    stage = Stage(camera=MMW)

    def standing(time_s):
        swayed = np.roll(picture(MMW, 1), round(sway_px * np.sin(2 * time_s)), axis=1)
        return noisy(swayed, stage.random, levels)

    stage.play(3, camera=with_clock(standing, codec))
    assert stage.told == ["p1"]


@pytest.mark.parametrize(("is_frozen", "told"), [(True, "not_live"), (False, "p1")])
def test_a_thermal_camera_under_a_clock_admits_only_while_it_has_noise(is_frozen, told):
    stage = Stage(camera="thermal_face")
    view = with_clock(
        lambda _: thermal(1) if is_frozen else noisy(thermal(1), stage.random), row=12
    )
    stage.play(3, camera=lambda time_s: {Plane.CENTIKELVIN: view(time_s)})
    assert stage.told == [told]


def test_someone_who_edges_into_a_long_still_view_does_not_count_as_frozen():
    stage = begun()
    stage.play(FROZEN_S + 1, camera=blank(MMW))
    edge = blank(MMW)
    edge[:100, :60] = picture(MMW, 1).max()
    stage.play(0.2, camera=edge)
    assert not stage.lane.feeds["camera"].is_frozen
    stage.play(2, camera=picture(MMW, 1))
    assert stage.told == ["p1"]


def test_a_picture_that_comes_again_under_another_time_is_refused():
    stage = begun()
    view = with_clock(lambda _: picture(MMW, 1))
    for later_s in (0, 50):
        stage.play(2, camera=lambda time_s: view(time_s + later_s))  # noqa: B023
        stage.play(1, camera=blank(MMW))
    assert stage.told == ["p1", "not_live"]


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
