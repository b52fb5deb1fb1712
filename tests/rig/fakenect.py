"""The Kinect driver on libfreenect's replay library, which needs a process of its own."""

import importlib.util
import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing, suppress

import numpy as np
import pytest

from edged.ipc.link import Link, LinkClosed
from edged.records.packing import pack_reading, unpack_reading
from sensors.drivers.kinect import KinectSensor, KinectSettings
from sensors.errors import SensorLost

FRAMES = 600
PERIOD_S = 0.05
SHAPE = (480, 640)


class Fakenect:
    """Every frame of its recording is a link to one pair of files, which `show` replaces."""

    def __init__(self, folder):
        if not (shutil.which("fakenect") and importlib.util.find_spec("freenect")):
            pytest.skip("libfreenect-bin and the `kinect` extra are not installed")
        folder.mkdir()
        self._folder = folder
        names = []
        for tick in range(FRAMES):
            for kind, suffix in (("d", "pgm"), ("r", "ppm")):
                names.append(f"{kind}-{1 + tick * PERIOD_S:f}-{tick + 1}.{suffix}")
                (folder / names[-1]).symlink_to(kind)
        (folder / "INDEX.txt").write_text("\n".join(names) + "\n")

    def show(self, depth_mm, colour):
        self._replace("d", b"P5 640 480 65535\n" + np.full(SHAPE, depth_mm, "<u2").tobytes())
        self._replace("r", b"P6 640 480 255\n" + np.full((*SHAPE, 3), colour, np.uint8).tobytes())

    def stall(self):
        os.mkfifo(self._folder / "draft")  # opening it blocks, in native code
        (self._folder / "draft").rename(self._folder / "d")

    def open(self, **keys):
        return _RemoteSensor(self._folder, keys)

    def _replace(self, name, content):
        (self._folder / "draft").write_bytes(content)
        (self._folder / "draft").rename(self._folder / name)


class _RemoteSensor:
    def __init__(self, folder, keys):
        ours, theirs = socket.socketpair()
        with theirs:
            command = ["fakenect", folder, sys.executable, "-P", __file__]
            self._process = subprocess.Popen(command, stdin=theirs.fileno())
        self._link = Link(ours)
        self._ask(keys)

    def read(self, timeout_s):
        return self._ask(timeout_s)

    def close(self):
        self._link.close()
        assert self._process.wait(30) == 0

    def _ask(self, question):
        self._link.send(question)
        if isinstance(answer := self._link.receive(), str):
            raise SensorLost(answer)
        return answer and unpack_reading(answer)


def _serve(link):
    sys.setdlopenflags(os.RTLD_LAZY)  # fakenect lacks some of libfreenect's functions
    import freenect

    # Fakenect 0.5 aborts if asked for any other format, and replays its 16-bit values as they are.
    freenect.DEPTH_REGISTERED = freenect.DEPTH_11BIT
    with closing(KinectSensor(KinectSettings(**link.receive()), None)) as sensor:
        link.send(None)
        while True:
            try:
                frame = sensor.read(link.receive())
                link.send(frame and pack_reading(frame))
            except SensorLost as error:
                link.send(str(error))


if __name__ == "__main__":
    with suppress(LinkClosed):
        _serve(Link.to_parent())
