"""The newest picture from each sensor. Kept in memory, briefly, and only while someone watches."""

import math
import threading
import time
from collections.abc import Callable, Mapping

from edged.config.model import Config
from edged.daemon.gate.sensor_link import Delivery, is_stream
from edged.daemon.workers.child import Child
from edged.lane.pictures import planes_of
from edged.records.packing import pack
from edged.site.site import Preview
from sensors.frame import Frame, LiveFrame

WATCHED_S = 5  # after the last request
KEPT_S = 10

Deliver = Callable[[str, Delivery], None]


class Previews:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._streams: list[Child] = []
        self._newest: dict[str, Frame | LiveFrame] = {}
        self._asked_s = -math.inf
        self._lock = threading.Lock()

    def before(self, deliver: Deliver) -> Deliver:
        """A stream's frames leave its process only as previews, and go no further."""

        def noted(sensor: str, delivery: Delivery) -> None:
            if not isinstance(delivery, LiveFrame):
                deliver(sensor, delivery)
            is_watched = time.monotonic() - self._asked_s < WATCHED_S
            if is_watched and isinstance(delivery, Frame | LiveFrame):
                with self._lock:
                    self._newest[sensor] = delivery

        return noted

    def follow(self, sensor: str, child: Child) -> None:
        if is_stream(self._config, sensor):
            self._streams.append(child)

    def forget_old(self) -> None:
        oldest_s = time.monotonic() - KEPT_S
        with self._lock:
            self._newest = {n: f for n, f in self._newest.items() if f.captured_s >= oldest_s}

    def take(self, known_s: Mapping[str, float]) -> dict[str, Preview]:
        self._asked_s = time.monotonic()
        for child in self._streams:
            child.offer({"preview": True})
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
