"""Guides one person past the sensors, enrols them and tests the result, for `enroll --live`."""

import sys
from contextlib import ExitStack, suppress
from functools import partial

from edged.cli.output import describe, print_json
from edged.config.model import Config
from edged.control.client import call
from edged.daemon.gate.assembly import running_desk
from edged.enrollment.enroll import Applicant, enroll
from edged.enrollment.guide import Guide, GuideEvent, Remark, SampleTaken
from edged.operations.fleet import unconfirmed_gates
from edged.records.errors import BadInput
from edged.records.person import parse_id, parse_name
from edged.records.wording import count_new_samples
from edged.site.site import DaemonRunning


def enroll_live(
    config: Config, applicant: Applicant, gate: str | None, as_json: bool, **options: bool
) -> bool:
    """Enrols the applicant with `enroll`'s options, and returns whether a test recognised them."""
    say = partial(print, file=sys.stderr if as_json else sys.stdout, flush=True)
    person = parse_id(applicant["person"])
    if applicant["name"]:
        parse_name(applicant["name"])
    if config.fleet or (config.hub and not gate):
        raise BadInput("in a fleet, enrol at the hub: edged enroll PERSON --live --gate NAME")
    if not (gate or config.sensed_traits):
        raise BadInput("--live needs a sensor with a trait under [sensors]")

    with ExitStack() as stack:
        with suppress(DaemonRunning):
            if not gate:
                stack.enter_context(running_desk(config))
        ask, groups = partial(call, config), applicant["groups"]
        guide = stack.enter_context(Guide(ask, groups, lambda event: say(_line(event)), gate=gate))
        say(f"Enrolling {person}. Keep everyone else out of the lane; its door stays shut.")
        applicants = iter([Applicant(**{**applicant, "samples": guide.collect()})])
        gained = call(config, enroll, applicants, **options)[person]
        say(f"Enrolled {person}: {count_new_samples(gained)}.")
        if gate:
            call(config, unconfirmed_gates, "applied")
        if decision := guide.test():
            say(f"The gate would decide: {describe(decision)}")
        else:
            say("The enrolment is stored, but was not tested.")
    if as_json:
        print_json([{"person": person, "samples_added": gained, "test": decision}])
    return bool(decision and decision["person"] == person)


def _line(event: GuideEvent) -> str:
    match event:
        case SampleTaken(sample):
            fate = event.with_advice("kept" if event.is_good else "too poor")
            return f"  {sample['trait']}: quality {sample['quality']:.0%}, {fate}"
        case Remark(text, is_about_visit=True):
            return f"  {text}"
    return event.text
