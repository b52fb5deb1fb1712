"""Guides one person past the sensors, for the command line and for the console."""

import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from edged.enrollment import capture
from edged.operations.fleet import run_at_gate
from edged.records.errors import BadInput, Unavailable
from edged.records.message import Message
from edged.records.sample import OfferedSample
from edged.records.trait import Trait
from edged.traits.contract import POOR_QUALITY

SAMPLES_WANTED = 3  # of each trait, each from a visit of its own
_LEAST_SAMPLES = 2  # one cannot be checked against another
_MOST_VISITS = 6
_MOST_TESTS = 3
PATIENCE_S = 120
_CLEARING_S = 2
_WHAT_TO_DO = {
    Trait.SKELETON: "walk up the lane at your usual pace",
    Trait.GAIT: "walk up the lane at your usual pace",
    Trait.DEPTH_FACE: "look at the camera",
    Trait.THERMAL_FACE: "look at the camera",
    Trait.MMW_BODY: "stand still in the portal, arms away from the body",
    Trait.FOOTPRINT: "put a bare foot flat on the plate",
    Trait.FOOT_PRESSURE: "take one barefoot step on the mat",
    Trait.RETINA: "look into the eyepiece and keep still",
}


@dataclass(frozen=True)
class Instruction:
    """Tells the person what to do for the next visit."""

    text: str


@dataclass(frozen=True)
class Remark:
    """Tells the operator why a sensor, a trait or one visit gives no sample."""

    text: str
    is_about_visit: bool = False


@dataclass(frozen=True)
class SampleTaken:
    """Reports a sample, good or poor."""

    sample: capture.CapturedSample
    source: str  # what to call it in a message

    @property
    def is_good(self) -> bool:
        return self.sample["quality"] >= POOR_QUALITY

    @property
    def offered(self) -> OfferedSample:
        trait, recording = self.sample["trait"], self.sample["recording"]
        return OfferedSample(trait=trait, source=self.source, recording=recording)

    def with_advice(self, text: str) -> str:
        return f"{text}; {self.sample['advice']}" if self.sample["advice"] else text


GuideEvent = Instruction | Remark | SampleTaken


@dataclass
class Guide:
    """Holds the lane inside a `with` block, and collects one person's samples from it."""

    call: Callable[..., Any]  # runs an operation, with its arguments, on the site
    groups: list[str]
    report: Callable[[GuideEvent], None]
    stop: threading.Event = field(default_factory=threading.Event)  # ends the waiting when set
    gate: str | None = None  # at a hub: whose sensors to use

    def __post_init__(self) -> None:
        self._holder = secrets.token_hex(8)
        sensors = self._ask(capture.working_sensors)
        down = [name for name, traits in sensors.items() if not traits]
        if len(down) == len(sensors):
            raise Unavailable(f"no sensor is working ({', '.join(down)}); run `edged doctor`")
        if down:
            names = ", ".join(down)
            self.report(Remark(f"Going on without {names}, which is down; see `edged doctor`."))
        self._traits = [t for t in Trait if any(t in traits for traits in sensors.values())]

    def __enter__(self) -> Self:
        self._ask(capture.begin_capture, self._holder, [] if self.gate else self.groups)
        return self

    def __exit__(self, *_: object) -> None:
        self._ask(capture.end_capture, self._holder)

    def let_lane_clear(self) -> None:
        """Passes over whoever was already on their way through when the lane was taken."""
        deadline_s = time.monotonic() + _CLEARING_S
        while time.monotonic() < deadline_s:
            self._ask(capture.next_capture, self._holder, False)

    def collect(self) -> list[OfferedSample]:
        """Returns the good samples of a few visits, having reported each as it came."""
        kept: list[OfferedSample] = []
        counts: Counter[str] = Counter()
        advice = ""
        for visit in range(1, _MOST_VISITS + 1):
            taken = self._visit(f"Capture {visit}", test=False)
            if taken is None:
                raise Unavailable(f"nothing was enrolled: nobody came in {PATIENCE_S} seconds")
            advice = "; ".join(taken["problems"]) or advice
            for sample in taken["samples"]:
                event = SampleTaken(sample, f"{sample['trait']} of capture {visit}")
                self.report(event)
                if event.is_good:
                    counts[sample["trait"]] += 1
                    kept.append(event.offered)
                else:
                    advice = event.with_advice(f"{sample['trait']}: too poor")
            if all(counts[trait] >= SAMPLES_WANTED for trait in self._traits):
                break
        kept = [each for each in kept if counts[each["trait"]] >= _LEAST_SAMPLES]
        if not kept:
            raise BadInput(f"nothing was enrolled: too few good samples; {advice}")
        for trait in self._traits:
            if counts[trait] < _LEAST_SAMPLES:
                self.report(Remark(f"{trait} is left out: it gave too few good samples."))
        return kept

    def test(self) -> Message | None:
        """Returns what the gate would decide about one more visit, or None if nobody came."""
        for _ in range(_MOST_TESTS):
            if (taken := self._visit("Test", test=True)) is None:
                break
            if decision := taken["decision"]:
                return decision
        return None

    def _ask(self, operation: Callable[..., Any], *arguments: Any) -> Any:
        if self.gate is None:
            return self.call(operation, *arguments)
        return self.call(run_at_gate, self.gate, operation.__name__, [*arguments], self.groups)

    def _visit(self, title: str, test: bool) -> capture.Capture | None:
        steps = ", and ".join(dict.fromkeys(_WHAT_TO_DO[trait] for trait in self._traits))
        self.report(Instruction(f"{title}: step right out of the lane, then {steps}."))
        deadline_s = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline_s and not self.stop.is_set():
            taken: capture.Capture | None = self._ask(capture.next_capture, self._holder, test)
            if taken:
                for problem in taken["problems"]:
                    self.report(Remark(problem, is_about_visit=True))
                return taken
        return None
