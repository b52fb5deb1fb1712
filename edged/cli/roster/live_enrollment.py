"""`edged enroll --live`: guides one person past the sensors, enrols them, and tests the result."""

from contextlib import ExitStack, suppress

from edged.cli.output import describe
from edged.config.model import Config
from edged.control.client import call
from edged.daemon.gate.desk import running_desk
from edged.enrollment.enroll import Applicant, enroll
from edged.enrollment.guide import Guide, Say
from edged.operations.fleet import unconfirmed_gates
from edged.records.errors import BadInput
from edged.records.message import Message
from edged.records.person import parse_id, parse_name
from edged.records.wording import count_new_samples
from edged.site.site import DaemonRunning


def enroll_live(
    config: Config,
    applicant: Applicant,
    replace: bool,
    force: bool,
    say: Say,
    gate: str | None = None,
) -> tuple[str, int, Message | None]:
    """Their id, how many samples were added, and the test's decision if anyone came for it."""
    person = parse_id(applicant["person"])
    if applicant["name"]:
        parse_name(applicant["name"])
    if config.fleet or (config.hub and not gate):
        raise BadInput("in a fleet, enrol at the hub: edged enroll PERSON --live --gate NAME")
    if not (gate or any(table.traits for table in config.sensors.values())):
        raise BadInput("--live needs a sensor with a trait under [sensors]")
    with ExitStack() as stack:
        with suppress(DaemonRunning):
            if not gate:
                stack.enter_context(running_desk(config))
        guide = stack.enter_context(Guide(config, applicant["groups"], say, gate=gate))
        say(f"Enrolling {person}. Keep everyone else out of the lane; its door stays shut.")
        applicants = iter([Applicant(**{**applicant, "samples": guide.collect()})])
        gained = call(config, enroll, applicants, replace=replace, force=force)[person]
        say(f"Enrolled {person}: {count_new_samples(gained)}.")
        if gate:
            call(config, unconfirmed_gates, "applied")
        if decision := guide.test():
            say(f"The gate would decide: {describe(decision)}")
        else:
            say("The enrolment is stored, but was not tested.")
        return person, gained, decision
