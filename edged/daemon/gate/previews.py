"""Keeps each sensor's newest picture in memory, briefly, and only while someone watches."""

import math
import threading
import time
from collections.abc import Mapping

from edged.config.model import Config
from edged.daemon.gate.sensor_link import Deliver, Delivery
from edged.lane.pictures import planes_of
from edged.records.packing import pack
from edged.site.site import Preview
from sensors.frame import Frame, LiveFrame

WATCHED_S = 5  # after the last request
KEPT_S = 10


class Previews:
    def __init__(self, config: Config, deliver: Deliver) -> None:
        self._config = config
        self._deliver = deliver
        self._newest: dict[str, Frame | LiveFrame] = {}
        self._asked_s = -math.inf
        self._lock = threading.Lock()

    def pass_on(self, sensor: str, delivery: Delivery) -> None:
        """Keeps a frame for watchers, and delivers all but a stream's, which are only previews."""
        if not isinstance(delivery, LiveFrame):
            self._deliver(sensor, delivery)
        is_watched = time.monotonic() - self._asked_s < WATCHED_S
        if is_watched and isinstance(delivery, Frame | LiveFrame):
            with self._lock:
                self._newest[sensor] = delivery

    def forget_old(self) -> None:
        oldest_s = time.monotonic() - KEPT_S
        with self._lock:
            self._newest = {n: f for n, f in self._newest.items() if f.captured_s >= oldest_s}

    def take(self, known_s: Mapping[str, float]) -> dict[str, Preview]:
        """Returns each sensor's preview, without the pictures that `known_s` says are held."""
        self._asked_s = time.monotonic()
        self.forget_old()
        with self._lock:
            newest = dict(self._newest)
        return {
            name: Preview(
                captured_s=frame.captured_s,
                planes=None
                if known_s.get(name) == frame.captured_s
                else pack(dict(planes_of(frame, self._config.sensors[name].traits))),
            )
            for name, frame in newest.items()
        }
