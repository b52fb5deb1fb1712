"""Lends the lane to a live enrolment. While it is held, visits are captured and not decided."""

import queue
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from edged.records.errors import Unavailable

if TYPE_CHECKING:
    from edged.lane.lane import Captured

LEASE_S = 30  # If the enrolling command dies, the gate decides again after this long.
_MOST_WAITING = 4


class CaptureLease:
    """Holds the lane for one enrolment, and queues what the lane has captured for it."""

    def __init__(self, is_desk: bool = False) -> None:
        self._is_desk = is_desk  # A desk has no door, and never decides.
        self._holder = ""
        self._until_s = 0.0
        self._captures: queue.Queue[Captured] = queue.Queue(_MOST_WAITING)
        self._lock = threading.Lock()

    @property
    def is_held(self) -> bool:
        return self._is_desk or time.monotonic() < self._until_s

    def hold(self, holder: str) -> None:
        """Takes or renews the lease, unless someone else has it."""
        with self._lock:
            if time.monotonic() >= self._until_s:
                self._captures = queue.Queue(_MOST_WAITING)
            elif holder != self._holder:
                raise Unavailable("someone else is being enrolled at this gate; try again shortly")
            self._holder, self._until_s = holder, time.monotonic() + LEASE_S

    def release(self, holder: str) -> None:
        with self._lock:
            if holder == self._holder:
                self._until_s, self._captures = 0, queue.Queue(_MOST_WAITING)

    def put(self, captured: "Captured") -> None:
        with suppress(queue.Full):
            self._captures.put_nowait(captured)

    def take(self, wait_s: float) -> "Captured | None":
        with suppress(queue.Empty):
            return self._captures.get(timeout=wait_s)
        return None
