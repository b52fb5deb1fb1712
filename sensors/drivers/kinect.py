"""Reads the first Kinect (Xbox 360, and Kinect for Windows v1), through libfreenect."""

import time
from collections.abc import Generator
from typing import ClassVar

from pydantic import NonNegativeInt

from sensors.contract import SensorContext
from sensors.errors import SensorLost
from sensors.feeds.address import Pinhole
from sensors.feeds.grabber import DEADLINE_S, Deadline, FrameGrabber, StreamSensor
from sensors.frame import LiveFrame, Plane
from sensors.settings import Settings

# Depth is aligned to the colour camera, so this is a typical colour camera's.
PINHOLE_PX = (525.0, 525.0, 319.5, 239.5)

_FIX = "check its 12 V supply and USB lead, and that this user is in the group `plugdev`"


class KinectSettings(Settings):
    index: NonNegativeInt = 0
    pinhole: Pinhole = PINHOLE_PX
    deadline_seconds: Deadline = DEADLINE_S


class KinectSensor(StreamSensor):
    settings: ClassVar = KinectSettings

    def __init__(self, settings: KinectSettings, context: SensorContext) -> None:
        name, deadline_s = f"Kinect {settings.index}", settings.deadline_seconds
        self._grabber = FrameGrabber(_frames(settings, name), lambda f: f, deadline_s, name, _FIX)


def _frames(settings: KinectSettings, name: str) -> Generator[LiveFrame]:
    """Yields depth with colour. Each call waits for a new frame, so they are at most one apart."""
    try:
        import freenect
    except ImportError as error:
        raise SensorLost(f"{error}; install libfreenect-dev, then edged[kinect]") from None
    try:
        while depth := freenect.sync_get_depth(settings.index, freenect.DEPTH_REGISTERED):
            captured_s = time.monotonic()
            if not (colour := freenect.sync_get_video(settings.index, freenect.VIDEO_RGB)):
                break
            # The library reuses both buffers.
            planes = {Plane.DEPTH.value: depth[0].copy(), Plane.IMAGE.value: colour[0].copy()}
            yield LiveFrame(captured_s, planes, settings.pinhole)
        raise SensorLost(f"{name} cannot be opened; {_FIX}")
    finally:
        freenect.sync_stop()
