import sys
from types import SimpleNamespace

import numpy as np
import pytest

from sensors.drivers.kinect import KinectSensor, KinectSettings
from sensors.errors import SensorLost
from sensors.frame import Plane
from tests.rig import devices
from tests.rig.waiting import eventually


def test_a_frame_has_depth_colour_and_a_pinhole(plug):
    device = plug(devices.Kinect)
    ramp = np.arange(1500, 2140)
    device.server.show(ramp, (200, 100, 50))
    sensor = device.open(deadline_seconds=30)
    frame = eventually(lambda: sensor.read(1))
    depth, colour = frame.planes[Plane.DEPTH], frame.planes[Plane.IMAGE]
    assert (depth.shape, depth.dtype, colour.shape) == ((480, 640), np.uint16, (480, 640, 3))
    assert (depth == ramp).all()
    assert (colour == (200, 100, 50)).all()
    assert tuple(frame.pinhole_px) == (525, 525, 319.5, 239.5)


@pytest.mark.parametrize(
    ("binding", "fix"),
    [
        (None, r"install libfreenect-dev, then edged\[kinect\]"),
        (
            SimpleNamespace(DEPTH_REGISTERED=4, sync_get_depth=lambda *_: None, sync_stop=int),
            "12 V",
        ),
    ],
    ids=["no library", "no device"],
)
def test_what_is_missing_is_named(monkeypatch, binding, fix):
    monkeypatch.setitem(sys.modules, "freenect", binding)
    with pytest.raises(SensorLost, match=fix):
        KinectSensor(KinectSettings(), None)
