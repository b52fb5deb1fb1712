"""The thread that turns what the sensors deliver into verdicts."""

import logging
import queue
import threading
import time
from contextlib import suppress
from dataclasses import replace

from edged.daemon.entrance import LATENESS_S, Entrance
from edged.daemon.monitor import Monitor
from edged.lane.visits import TRANSIT_S, Visit, Visits
from edged.operations.site import Site
from edged.recognition.recognise import recognise
from edged.records.reason import Absence, Reason
from edged.records.sample import Sample
from edged.records.verdict import Verdict
from sensors.frame import Frame
from sensors.packing import Reading
from sensors.reader import Credential

MAX_WAITING_FRAMES = 32
_POLL_S = 0.2

log = logging.getLogger(__name__)


class Decider:
    def __init__(self, site: Site, monitor: Monitor, entrance: Entrance) -> None:
        self._site = site
        self._config = site.config
        self._monitor = monitor
        self._entrance = entrance
        self._frames: queue.Queue[tuple[str, Reading]] = queue.Queue(MAX_WAITING_FRAMES)
        self._traits = {n: each.traits[0] for n, each in site.config.sensors.items() if each.traits}
        self._visits = Visits(self._config.lane.visit_seconds)

    def deliver(self, sensor: str, reading: Reading) -> None:
        """Waits while the queue is full, which holds the sensor back."""
        self._frames.put((sensor, reading))

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            deadline_s = self._visits.deadline_s or float("inf")
            ended = []
            with suppress(queue.Empty):
                wait_s = min(max(deadline_s - time.monotonic(), 0), _POLL_S)
                sensor, reading = self._frames.get(timeout=wait_s)
                if isinstance(reading, Credential):
                    self._entrance.on_credential(reading)
                elif isinstance(reading, Frame):
                    ended = self._visits.add(sensor, reading)
            # A sample still in the queue may belong to the open visit, however late it now is.
            now_s = time.monotonic() if self._frames.empty() else 0
            for visit in ended + self._visits.poll(
                now_s, self._traits.keys() & self._monitor.working_sensors()
            ):
                claimed = self._entrance.claimed()
                verdict = self._verdict(visit, claimed)
                self._entrance.on_verdict(verdict, claimed, visit.last_s, self._due_s(visit))
            self._entrance.on_tick()

    def _verdict(self, visit: Visit, claimed: str | None) -> Verdict:
        config, traits = self._config, self._traits
        samples = [
            Sample(traits[name], frame.recording, name)
            for name, frame in visit.frames.items()
            if frame.recording
        ]
        unread = {traits[name]: f.problem for name, f in visit.frames.items() if not f.recording}
        if visit.doubtful:
            verdict = self._refusal(Reason.MULTIPLE_PEOPLE)
        elif not samples:
            verdict = self._refusal(Reason.UNUSABLE_SAMPLE)
        elif time.monotonic() > self._due_s(visit):
            verdict = self._refusal(Reason.TOO_LATE)
        else:
            try:
                verdict = recognise(
                    self._site.recogniser.gallery(), samples, config.recognition, claimed
                )
            except Exception:
                log.exception("recognition failed")
                verdict = self._refusal(Reason.INTERNAL_ERROR)
        working = self._monitor.working_sensors()
        absent = {
            trait: Absence.NO_SAMPLE if name in working else Absence.SENSOR_DOWN
            for name, trait in traits.items()
            if name not in visit.frames
        }
        missing = absent | dict.fromkeys(unread, Absence.UNUSABLE) | dict(verdict.missing)
        return replace(
            verdict,
            missing={trait: why for trait, why in missing.items() if trait not in verdict.scores},
            problems={**unread, **verdict.problems},
        )

    def _due_s(self, visit: Visit) -> float:
        is_whole = visit.frames.keys() == self._traits.keys()
        waited_s = visit.first_s + self._config.lane.visit_seconds + TRANSIT_S
        return (visit.last_s if is_whole else waited_s) + LATENESS_S

    def _refusal(self, reason: Reason) -> Verdict:
        return Verdict(reason, self._config.recognition.threshold)
