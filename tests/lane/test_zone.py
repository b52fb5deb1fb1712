"""Depth cameras and body trackers."""

import numpy as np
import pytest
from PIL import Image

from edged.lane.quality import assess_quality
from edged.lane.settings import LaneSettings, ViewSettings
from edged.lane.watcher import Watcher
from edged.lane.zone.scene import DepthScene
from edged.records.trait import Trait
from sensors.frame import LiveFrame, Plane
from tests.rig import scenes
from tests.rig.people import PROBE, STRANGER, recording
from tests.rig.scenes import depth_planes, joints_of
from tests.rig.stage import CATALOG, Stage

NOBODY = {Plane.BODIES: np.zeros((0, 20, 3), np.float32)}


def standing(stage, flat=False, **places):
    """Keywords such as p1=(across, distance)."""
    bodies = {int(name[1:]): joints_of(int(name[1:]), *place) for name, place in places.items()}
    return lambda _: depth_planes(bodies, stage.random, flat)


def walk(stage, seed, beside=None):
    for joints in recording("skeleton", seed, PROBE).frames:
        bodies = [joints] if beside is None else [joints, joints + np.float32(beside)]
        stage.play(0, tracker={Plane.BODIES: np.stack(bodies)})
    stage.play(1, tracker=NOBODY)


def test_a_tracker_counts_only_bodies_in_the_zone():
    stage = Stage(
        tracker="skeleton", rate=30, lane={"sensors": {"tracker": {"distance_m": (1, 5)}}}
    )
    stage.play(1, tracker=NOBODY)
    walk(stage, 1, beside=(1.5, 0, 0))
    walk(stage, STRANGER)
    walk(stage, 2, beside=(0.4, 0, 0.1))
    resident, stranger, pair = (each.verdict for each in stage.outcomes)
    assert max(resident.ranking, key=resident.ranking.get) == "p1"
    assert (stranger.person, pair.reason, pair.scores) == (None, "multiple_people", {})


def test_a_depth_camera_refuses_two_people_and_then_admits_the_one_who_stays():
    stage = Stage(kinect="depth_face")
    stage.play(1, kinect=standing(stage))
    stage.play(2, kinect=standing(stage, p2=(-0.2, 1), p1=(0.4, 1.3)))
    assert (stage.told, stage.looks) == (["multiple_people"], [])
    stage.play(2, kinect=standing(stage, p2=(-0.2, 1), p1=(1.1, 2)))
    assert stage.told == ["multiple_people", "p2"]


def test_a_depth_stream_may_begin_with_someone_in_view():
    stage = Stage(kinect="depth_face")
    for places in ({"p1": (0, 1)}, {}, {"p2": (0, 1)}):
        stage.play(1.5, kinect=standing(stage, **places))
    assert stage.told == ["p1", "p2"]


def test_a_flat_face_is_not_live():
    stage = Stage(kinect="depth_face")
    stage.play(1, kinect=standing(stage))
    stage.play(2, kinect=standing(stage, flat=True, p1=(0, 1)))
    assert stage.told == ["not_live"]


def test_depth_alone_gives_silhouettes_of_a_walk_and_says_why_no_skeleton():
    watcher, random = (
        Watcher([Trait.GAIT, Trait.SKELETON], ViewSettings()),
        np.random.default_rng(0),
    )
    offers = []
    for time_s in np.arange(-0.5, 3, 1 / 15):
        bodies = {1: joints_of(1, 0, 4 - 0.5 * time_s, time_s)} if time_s >= 0 else {}
        frame = LiveFrame(time_s, depth_planes(bodies, random), scenes.PINHOLE)
        offers += watcher.see(frame).offers
    *_, gait = (offer for offer in offers if offer.trait is Trait.GAIT)
    assert assess_quality(CATALOG, LaneSettings(), "kinect", gait).quality > 0
    assert all("pose_model" in offer.problem for offer in offers if offer.trait is Trait.SKELETON)


def test_a_queue_one_metre_apart_passes_twenty_a_minute_each_on_their_own_evidence():
    """The thermal camera goes on showing each face until the next person stands in the zone."""
    zone = {"sensors": {"kinect": {"distance_m": (0.6, 1.4)}}}
    stage = Stage(kinect="depth_face", heat="thermal_face", lane=zone, rate=5)
    queue = [STRANGER + at if at % 3 == 1 else at % 12 for at in range(20)]

    def distances_m(time_s):
        turns, into_s = divmod(time_s, 3)
        return 2 + np.arange(len(queue)) - turns - min(into_s / 1.2, 1)

    def depth(time_s):
        near = [(s, m) for s, m in zip(queue, distances_m(time_s), strict=True) if 0.4 < m < 3.1]
        return depth_planes({seed: joints_of(seed, 0, m) for seed, m in near}, stage.random)

    def heat(time_s):
        near = (s for s, m in zip(queue, distances_m(time_s), strict=True) if 0.2 < m < 1.15)
        return stage.live(scenes.thermal(next(near, None)), Plane.CENTIKELVIN)(time_s)

    stage.play(62, kinect=depth, heat=heat)

    expected = [f"p{seed}" if seed < STRANGER else None for seed in queue]
    assert [each.verdict.person for each in stage.outcomes] == expected
    for at, time_s in enumerate(stage.times_s):
        assert expected[at] is None or 0.6 <= distances_m(time_s - 100.2)[at] <= 1.4


def test_the_floor_is_found_under_a_tilted_camera():
    tilt, (focal_px, _, _, middle) = np.radians(25), scenes.PINHOLE
    down = np.sin(tilt) + np.cos(tilt) * (np.arange(scenes.SHAPE[0]) - middle) / focal_px
    depth_mm = np.where(down > 0.3, 2200 / down, 0)[:, np.newaxis] * np.ones(scenes.SHAPE[1])
    scene = DepthScene(ViewSettings(), scenes.SHAPE, scenes.PINHOLE)
    assert scene.bodies(0, depth_mm.astype(np.uint16)) == []
    assert scene.floor.camera_height_m == pytest.approx(2.2, abs=0.02)


def counted(path, pinhole, **view):
    depth_mm = np.asarray(Image.open(path), np.uint16)
    watcher = Watcher([Trait.GAIT], ViewSettings(**view))
    planes = [depth_mm if "pcl" in str(path) else 0 * depth_mm, depth_mm]
    frames = [LiveFrame(at / 30, {Plane.DEPTH: each}, pinhole) for at, each in enumerate(planes)]
    return [watcher.see(frame) for frame in frames][-1].people


def test_recorded_people_are_counted(recordings):
    folder, pinhole = recordings / "formats/depth", (525, 525, 319.5, 239.5)
    assert counted(folder / "pcl/five_people.png", pinhole, across_m=(-1.3, 1.3)) == 5
    assert counted(folder / "pcl/five_people.png", pinhole, across_m=(-0.25, 0.25)) == 1
    counts = [counted(path, pinhole) for path in folder.glob("skeltrack/*.png")]
    assert sorted(counts) == [1] * 10 + [2] * 2


def test_a_camera_takes_over_from_a_depth_camera_that_falls_silent():
    stage = Stage(kinect="depth_face", heat="thermal_face")
    stage.play(1, kinect=standing(stage), heat=stage.live(scenes.thermal(), Plane.CENTIKELVIN))
    for seed in (1, None, 2):
        stage.play(1.5, heat=stage.live(scenes.thermal(seed), Plane.CENTIKELVIN))
    assert stage.told == ["p1", "p2"]


def test_a_face_outside_the_zone_starts_no_passage():
    stage = Stage(kinect="depth_face", heat="thermal_face")
    for seed in (None, 1, None):
        heat = stage.live(scenes.thermal(seed), Plane.CENTIKELVIN)
        stage.play(1, kinect=standing(stage), heat=heat)
    assert stage.told == []
