"""The thread that turns visits into decisions: journal first, then the door."""

import logging
import queue
import threading
import time
from contextlib import suppress
from dataclasses import replace

from edged.access.rules import judge
from edged.daemon.door_link import DoorLink
from edged.daemon.monitor import Monitor
from edged.lane.visits import TRANSIT_S, Visit, Visits
from edged.operations.site import Site
from edged.recognition.recognise import recognise
from edged.records.decision import Decision
from edged.records.errors import StoreFailed
from edged.records.reason import Absence, Reason
from edged.records.sample import Sample
from edged.records.verdict import Verdict
from sensors.frame import Frame

# Later than this after a visit could have been decided, someone else may be at the door.
LATENESS_S = 3
MAX_WAITING_FRAMES = 32
_POLL_S = 0.2

log = logging.getLogger(__name__)


class Decider:
    def __init__(self, site: Site, monitor: Monitor, door: DoorLink | None) -> None:
        self._site = site
        self._config = site.config
        self._monitor = monitor
        self._door = door
        self._frames: queue.Queue[tuple[str, Frame]] = queue.Queue(MAX_WAITING_FRAMES)
        self._visits = Visits(self._config.lane.visit_seconds)

    def deliver(self, sensor: str, frame: Frame) -> None:
        """Waits while the queue is full, which holds the sensor back."""
        self._frames.put((sensor, frame))

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            deadline_s = self._visits.deadline_s or float("inf")
            ended = []
            with suppress(queue.Empty):
                wait_s = min(max(deadline_s - time.monotonic(), 0), _POLL_S)
                ended = self._visits.add(*self._frames.get(timeout=wait_s))
            # A sample still in the queue may belong to the open visit, however late it now is.
            now_s = time.monotonic() if self._frames.empty() else 0
            for visit in ended + self._visits.poll(now_s, self._monitor.working_sensors()):
                self._commit(visit, self._verdict(visit))

    def _verdict(self, visit: Visit) -> Verdict:
        config = self._config
        traits = {name: sensor.trait for name, sensor in config.sensors.items()}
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
        elif self._is_too_late(visit):
            verdict = self._refusal(Reason.TOO_LATE)
        else:
            try:
                verdict = recognise(self._site.recogniser.gallery(), samples, config.recognition)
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

    def _commit(self, visit: Visit, verdict: Verdict) -> None:
        site = self._site
        try:
            # Read inside the transaction, so that a revocation falls wholly before or after it.
            with site.database.transaction():
                person = site.roster.person(verdict.person) if verdict.person else None
                made_s = time.monotonic()
                decision = judge(verdict, person, 1000 * (made_s - visit.last_s))
                if decision.accepted and self._is_too_late(visit):
                    decision = replace(decision, reason=Reason.TOO_LATE)
                seq = site.journal.append("decision", decision.body())["seq"]
        except StoreFailed as error:
            log.error("entry refused, because the journal cannot be written: %s", error)
            self._monitor.report("journal", str(error))
            return
        if decision.accepted and self._door:
            self._door.grant(seq, made_s)
        self._monitor.report("journal", None)
        _log(seq, decision)

    def _is_too_late(self, visit: Visit) -> bool:
        is_whole = visit.frames.keys() == self._config.sensors.keys()
        waited_s = visit.first_s + self._config.lane.visit_seconds + TRANSIT_S
        return time.monotonic() > (visit.last_s if is_whole else waited_s) + LATENESS_S

    def _refusal(self, reason: Reason) -> Verdict:
        return Verdict(reason, self._config.recognition.threshold)


def _log(seq: int, decision: Decision) -> None:
    """Without the person: `erase` cannot reach the system's log."""
    body = decision.body()
    problems = "".join(f"; {trait}: {why}" for trait, why in decision.verdict.problems.items())
    summary = "decision %d: %s (%s), score %.2f, %d ms%s"
    values = [body[key] for key in ("decision", "reason", "fused_score", "latency_ms")]
    log.info(summary, seq, *values, problems)
