"""Guides one person past the sensors, for the command line and for the console."""

import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, Self

from edged.config.model import Config
from edged.control.client import call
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

Say = Callable[[str], None]
OnSample = Callable[[capture.CapturedSample, str], None]  # and what to call it


class Guide:
    """Holds the lane while it is entered. Setting `stop` ends its waiting."""

    def __init__(
        self,
        config: Config,
        groups: list[str],
        say: Say,
        stop: threading.Event | None = None,
        gate: str | None = None,  # at a hub: whose sensors to use
    ) -> None:
        self._gate = gate
        self._holder = secrets.token_hex(8)
        self._config = config
        self._groups = groups
        self._say = say
        self._stop = stop or threading.Event()
        sensors = self._ask(capture.working_sensors)
        down = [name for name, traits in sensors.items() if not traits]
        if len(down) == len(sensors):
            raise Unavailable(f"no sensor is working ({', '.join(down)}); run `edged doctor`")
        if down:
            say(f"Going on without {', '.join(down)}, which is down; see `edged doctor`.")
        self._traits = [t for t in Trait if any(t in traits for traits in sensors.values())]

    def __enter__(self) -> Self:
        self._ask(capture.begin_capture, self._holder, [] if self._gate else self._groups)
        return self

    def __exit__(self, *_: object) -> None:
        self._ask(capture.end_capture, self._holder)

    def let_lane_clear(self) -> None:
        """Passes over whoever was already on their way through when the lane was taken."""
        deadline_s = time.monotonic() + _CLEARING_S
        while time.monotonic() < deadline_s:
            self._ask(capture.next_capture, self._holder, False)

    def collect(self, on_sample: OnSample = lambda sample, source: None) -> list[OfferedSample]:
        """The samples to enrol. `on_sample` sees each one as it comes, good or poor."""
        kept: list[OfferedSample] = []
        counts: Counter[str] = Counter()
        advice = ""
        for visit in range(1, _MOST_VISITS + 1):
            taken = self._visit(f"Capture {visit}", test=False)
            if taken is None:
                raise Unavailable(f"nothing was enrolled: nobody came in {PATIENCE_S} seconds")
            advice = "; ".join(taken["problems"]) or advice
            for sample in taken["samples"]:
                trait, is_good = sample["trait"], sample["quality"] >= POOR_QUALITY
                hint = f"; {sample['advice']}" if sample["advice"] else ""
                fate = "kept" if is_good else "too poor"
                self._say(f"  {trait}: quality {sample['quality']:.0%}, {fate}{hint}")
                on_sample(sample, source := f"{trait} of capture {visit}")
                if is_good:
                    counts[trait] += 1
                    kept.append(
                        OfferedSample(trait=trait, source=source, recording=sample["recording"])
                    )
                else:
                    advice = f"{trait}: too poor{hint}"
            if all(counts[trait] >= SAMPLES_WANTED for trait in self._traits):
                break
        kept = [each for each in kept if counts[each["trait"]] >= _LEAST_SAMPLES]
        if not kept:
            raise BadInput(f"nothing was enrolled: too few good samples; {advice}")
        for trait in self._traits:
            if counts[trait] < _LEAST_SAMPLES:
                self._say(f"{trait} is left out: it gave too few good samples.")
        return kept

    def test(self) -> Message | None:
        for _ in range(_MOST_TESTS):
            if (taken := self._visit("Test", test=True)) is None:
                break
            if decision := taken["decision"]:
                return decision
        return None

    def _ask(self, operation: Callable[..., Any], *arguments: Any) -> Any:
        if self._gate is None:
            return call(self._config, operation, *arguments)
        errand = operation.__name__, [*arguments]
        return call(self._config, run_at_gate, self._gate, *errand, self._groups)

    def _visit(self, title: str, test: bool) -> capture.Capture | None:
        steps = ", and ".join(dict.fromkeys(_WHAT_TO_DO[trait] for trait in self._traits))
        self._say(f"{title}: step right out of the lane, then {steps}.")
        deadline_s = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline_s and not self._stop.is_set():
            taken: capture.Capture | None = self._ask(capture.next_capture, self._holder, test)
            if taken:
                for problem in taken["problems"]:
                    self._say(f"  {problem}")
                return taken
        return None
