import time

import pytest

from sensors.contract import SensorContext
from sensors.drivers.replay import ReplaySensor, ReplaySettings
from sensors.recording import Medium
from tests.rig import people


def test_recordings_come_in_order_and_a_bad_one_says_why(tmp_path):
    (tmp_path / "empty.png").touch()
    settings = ReplaySettings(
        paths=[people.save(tmp_path, 0), tmp_path / "empty.png"], every_seconds=0.1
    )
    sensor = ReplaySensor(settings, SensorContext(Medium.IMAGE, None))
    first, second = sensor.read(5), sensor.read(5)
    assert first.recording is not None
    assert "empty" in second.problem
    assert second.captured_s - first.captured_s == pytest.approx(0.1)
    assert sensor.read(0.01) is None


def test_a_walk_takes_its_own_time(tmp_path):
    walk = people.save(tmp_path, 0, trait="skeleton")
    started_s = time.monotonic()
    sensor = ReplaySensor(
        ReplaySettings(paths=[walk], every_seconds=0.01), SensorContext(Medium.SKELETON, None)
    )
    frame = sensor.read(30)
    assert time.monotonic() - started_s > 0.9 * len(frame.recording.frames) / 30
