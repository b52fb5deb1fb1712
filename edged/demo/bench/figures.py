"""Takes a filled gate through a start, visits, a rest and an enrolment, and measures each."""

import os
import time
from dataclasses import dataclass

import numpy as np

from edged.demo.bench.crowd import samples_of
from edged.demo.bench.gate import SENSORS, BenchGate
from edged.demo.bench.usage import memory_mb, written_kb
from edged.demo.people import ENROLMENT_VISITS, Visitor, resident_id
from edged.operations.calls import call
from edged.operations.enroll import Applicant, Offered, enroll
from edged.records.progress import Progress
from sensors.packing import pack_recording

_STRANGER_EVERY = 5
_RELOCK_S = 1.5  # the door's last events are not idle writes
_IDLE_S = 5
_VISITS_IN_REFIT = 20


@dataclass(frozen=True)
class Figures:
    start_s: float
    first_ms: float
    median_ms: float
    p99_ms: float
    residents: int
    residents_admitted: int
    strangers: int
    strangers_admitted: int
    memory_mb: float
    decision_kb: float
    idle_kb: float
    idle_s: float
    enrol_s: float
    slowest_in_refit_ms: float
    load: float  # the machine's, over the last minute


def measure(gate: BenchGate, people: int, drawn: int, visits: int, progress: Progress) -> Figures:
    """Strangers have seeds above `people`, which is the newcomer's."""
    visitors = [
        Visitor(people + turn if turn % _STRANGER_EVERY == 0 else turn % drawn, turn + people)
        for turn in range(1, visits + 1)
    ]
    with gate.running() as (pid, start_s):
        written_before_kb, times_ms, admitted = written_kb(pid), [], []
        for done, visitor in enumerate(visitors):
            progress("Visiting", done, visits)
            decision, ms = gate.visit(visitor)
            times_ms.append(ms)
            is_themselves = decision["person"] == resident_id(visitor.seed)
            if decision["decision"] == "accept" and (is_themselves or visitor.seed > people):
                admitted.append(visitor)
        time.sleep(_RELOCK_S)
        written_after_kb = written_kb(pid)
        time.sleep(_IDLE_S)
        return Figures(
            start_s=start_s,
            first_ms=times_ms[0],
            median_ms=float(np.median(times_ms)),
            p99_ms=float(np.percentile(times_ms, 99)),
            residents=sum(each.seed < people for each in visitors),
            residents_admitted=sum(each.seed < people for each in admitted),
            strangers=sum(each.seed > people for each in visitors),
            strangers_admitted=sum(each.seed > people for each in admitted),
            memory_mb=memory_mb(pid),
            decision_kb=(written_after_kb - written_before_kb) / visits,
            idle_kb=written_kb(pid) - written_after_kb,
            idle_s=_IDLE_S,
            load=os.getloadavg()[0],
            enrol_s=_enrolment_s(gate, people),
            slowest_in_refit_ms=max(
                gate.visit(Visitor(people, ENROLMENT_VISITS + turn))[1]
                for turn in range(_VISITS_IN_REFIT)
            ),
        )


def _enrolment_s(gate: BenchGate, seed: int) -> float:
    samples = [
        Offered(trait=str(each.trait), source=each.trait, recording=pack_recording(each.recording))
        for each in samples_of(seed, SENSORS.values(), ENROLMENT_VISITS)
    ]
    newcomer = Applicant(person=resident_id(seed), name=None, groups=[], samples=samples)
    started_s = time.monotonic()
    call(gate.config, enroll, iter([newcomer]))
    return time.monotonic() - started_s
