"""`edged enroll --live`: guides one person past the sensors, enrols them, and tests the result."""

import secrets
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress

from edged.cli.describe import describe
from edged.config.model import Config
from edged.daemon.desk import running_desk
from edged.operations import capture
from edged.operations.calls import call
from edged.operations.enroll import Applicant, Offered, enroll
from edged.operations.site import DaemonRunning
from edged.records.errors import BadInput
from edged.records.message import Message
from edged.records.person import parse_id, parse_name
from edged.records.trait import Trait
from edged.traits.contract import POOR_QUALITY

SAMPLES_WANTED = 3  # of each trait, each from a visit of its own
_LEAST_SAMPLES = 2  # one cannot be checked against another
_MOST_VISITS = 6
_MOST_TESTS = 3
PATIENCE_S = 120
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


def enroll_live(
    config: Config, applicant: Applicant, replace: bool, force: bool, say: Say
) -> tuple[str, int, Message | None]:
    """Their id, how many samples were added, and the test's decision if anyone came for it."""
    person = parse_id(applicant["person"])
    if applicant["name"]:
        parse_name(applicant["name"])
    if not any(table.traits for table in config.sensors.values()):
        raise BadInput("--live needs a sensor with a trait under [sensors]")
    with ExitStack() as stack:
        with suppress(DaemonRunning):
            stack.enter_context(running_desk(config))
        guide = _Guide(config, say)
        call(config, capture.begin_capture, guide.holder, applicant["groups"])
        stack.callback(call, config, capture.end_capture, guide.holder)
        say(f"Enrolling {person}. Keep everyone else out of the lane; its door stays shut.")
        applicants = iter([Applicant(**{**applicant, "samples": guide.collect()})])
        gained = call(config, enroll, applicants, replace=replace, force=force)[person]
        say(f"Enrolled {person}: {gained} new samples.")
        return person, gained, guide.test()


class _Guide:
    def __init__(self, config: Config, say: Say) -> None:
        self.holder = secrets.token_hex(8)
        self._config = config
        self._say = say
        working = call(config, capture.working_sensors)
        sensors = {name: table.traits for name, table in config.sensors.items() if table.traits}
        down = [name for name in sensors if name not in working]
        if len(down) == len(sensors):
            raise BadInput(f"no sensor is working ({', '.join(down)}); run `edged doctor`")
        if down:
            say(f"Going on without {', '.join(down)}, which is down; see `edged doctor`.")
        self._traits = [t for t in Trait if any(t in sensors.get(name, ()) for name in working)]

    def collect(self) -> list[Offered]:
        kept: list[Offered] = []
        counts: Counter[str] = Counter()
        advice = ""
        for visit in range(1, _MOST_VISITS + 1):
            taken = self._visit(f"Capture {visit}", test=False)
            if taken is None:
                raise BadInput(f"nothing was enrolled: nobody came in {PATIENCE_S} seconds")
            advice = "; ".join(taken["problems"]) or advice
            for sample in taken["samples"]:
                trait, is_good = sample["trait"], sample["quality"] >= POOR_QUALITY
                hint = f"; {sample['advice']}" if sample["advice"] else ""
                fate = "kept" if is_good else "too poor"
                self._say(f"  {trait}: quality {sample['quality']:.0%}, {fate}{hint}")
                if is_good:
                    counts[trait] += 1
                    source = f"{trait} of capture {visit}"
                    kept.append(Offered(trait=trait, source=source, recording=sample["recording"]))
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
                self._say(f"The gate would decide: {describe(decision)}")
                return decision
        self._say("The enrolment is stored, but was not tested.")
        return None

    def _visit(self, title: str, test: bool) -> capture.Capture | None:
        steps = ", and ".join(dict.fromkeys(_WHAT_TO_DO[trait] for trait in self._traits))
        self._say(f"{title}: step right out of the lane, then {steps}.")
        deadline_s = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline_s:
            if taken := call(self._config, capture.next_capture, self.holder, test):
                for problem in taken["problems"]:
                    self._say(f"  {problem}")
                return taken
        return None
