import time
import traceback
from contextlib import closing

import numpy as np
import pytest
from pydantic import ValidationError

from sensors.drivers.camera import CameraSensor, CameraSettings
from sensors.errors import SensorLost
from sensors.frame import Plane
from sensors.settings import explain
from tests.rig import devices
from tests.rig.broker import free_port
from tests.rig.mjpeg import MjpegCamera
from tests.rig.waiting import eventually


@pytest.mark.parametrize("kind", [devices.Mjpeg, devices.Rtsp])
def test_colour_is_rgb_over_its_whole_range(plug, kind):
    device = plug(kind)
    device.server.show(np.full((48, 64, 3), (240, 128, 10), np.uint8))
    sensor = device.open()
    image = eventually(lambda: sensor.read(1)).planes[Plane.IMAGE]
    assert image.shape == (48, 64, 3)
    assert image[24, 32] == pytest.approx((240, 128, 10), abs=4)


def test_a_password_is_used_and_never_shown(monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.delenv("no_proxy", raising=False)
    with closing(MjpegCamera(devices.scene(80), login="ann:hush/1")) as camera:
        right = CameraSettings(source=f"http://ann:hush%2F1@{camera.address}/video")
        with closing(CameraSensor(right, None)) as sensor:
            assert eventually(lambda: sensor.read(1))
        for path, login, fix in [
            ("video?pwd=hush", "ann:hush", "check the user and the password"),
            ("password=hush", "ann:hush%2F1", "404"),
        ]:
            wrong = CameraSettings(source=f"http://{login}@{camera.address}/{path}")
            with pytest.raises(SensorLost, match=fix) as lost:
                CameraSensor(wrong, None)
            assert camera.address in str(lost.value)
            assert "hush" not in "".join(traceback.format_exception(lost.value)) + repr(wrong)


@pytest.mark.parametrize(
    "source",
    [
        "rtsp://ann:hush/1@127.0.0.1/lane",
        "rtsp://hush:12#3@127.0.0.1/lane",
        "rtsp://ann:[hush@127.0.0.1/lane",
        "ann:hush@127.0.0.1/lane",
        "file:///hush.mp4",
    ],
)
def test_a_bad_source_is_refused_without_being_quoted(source):
    with pytest.raises(ValidationError) as refused:
        CameraSettings(source=source)
    assert "hush" not in explain(refused.value, CameraSettings)


def test_a_number_is_a_video_device_and_only_a_device_has_a_mode():
    settings = CameraSettings(source=2, size=[1280, 720], pixel_format="mjpeg")
    assert settings.source == "/dev/video2"
    assert settings.device_options == {"video_size": "1280x720", "input_format": "mjpeg"}
    with pytest.raises(ValidationError, match="on the camera itself"):
        CameraSettings(source="rtsp://127.0.0.1/lane", size=[1280, 720])


def test_a_device_that_is_missing_or_no_camera_names_the_fix(tmp_path):
    settings = CameraSettings(source=str(tmp_path / "video0"))
    with pytest.raises(SensorLost, match="plug it in"):
        CameraSensor(settings, None)
    (tmp_path / "video0").touch()
    with pytest.raises(SensorLost, match="captures no video"):
        CameraSensor(settings, None)


def test_half_a_picture_is_never_handed_over(plug):
    device = plug(devices.Mjpeg)
    device.server.show(np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8))
    device.server.jpeg = device.server.jpeg[:2000]
    sensor = device.open(deadline_seconds=1.5)
    with pytest.raises(SensorLost, match="damaged pictures"):
        eventually(lambda: sensor.read(0.1))


def test_a_delayed_frame_carries_the_time_it_was_filmed(plug):
    device = plug(devices.Rtsp)
    sensor = device.open(deadline_seconds=10)
    eventually(lambda: sensor.read(1))
    device.server.delay_s = 5
    eventually(lambda: (frame := sensor.read(1)) and time.monotonic() - frame.captured_s > 4)
    device.server.delay_s = 20
    with pytest.raises(SensorLost, match="falling behind"):
        eventually(lambda: sensor.read(0.1) and False)
