"""Captures visits from the gate's own sensors. It opens no door and writes no journal entry."""

from typing import TypedDict

from edged.access.authenticator import decide
from edged.lane.lane import Captured
from edged.lane.quality import AssessedSample, assess_quality
from edged.lane.sighting import Offer
from edged.recognition.recognise import recognise
from edged.records.message import Message
from edged.records.packing import pack_recording, unpack_recording
from edged.records.verdict import Reason
from edged.records.wording import parse_trait
from edged.site.site import Site

_WAIT_S = 0.5


class CapturedSample(TypedDict):
    trait: str
    quality: float
    advice: str
    recording: bytes


class Capture(TypedDict):
    """Holds what one visit gave: its samples, or else the reasons why it gave none."""

    samples: list[CapturedSample]
    problems: list[str]
    decision: Message | None  # what the gate would have decided, if that was asked


def begin_capture(site: Site, holder: str, groups: list[str]) -> None:
    """Takes the lane for `holder`, a random name. It checks the groups before anyone walks."""
    for group in groups:
        site.known_group(group)
    site.capture_lease.hold(holder)


def end_capture(site: Site, holder: str) -> None:
    site.capture_lease.release(holder)


def working_sensors(site: Site) -> dict[str, list[str]]:
    """Returns the traits that each sensor can capture now: none, if it is down."""
    working = site.working_sensors()
    return {
        name: [str(trait) for trait in table.traits if name in working]
        for name, table in site.config.sensors.items()
        if table.traits
    }


def next_capture(site: Site, holder: str, test: bool) -> Capture | None:
    """Returns the next visit, or None if nobody came for a moment. It renews the lease."""
    site.capture_lease.hold(holder)
    if (captured := site.capture_lease.take(_WAIT_S)) is None:
        return None
    problems = [f"{trait}: {why}" for trait, why in captured.problems.items()]
    if captured.refusal is Reason.MULTIPLE_PEOPLE:
        problems = ["more than one person was in the lane"]
    if captured.refusal or not captured.samples:
        return Capture(samples=[], problems=problems or ["too brief; stay longer"], decision=None)
    if test:
        return Capture(samples=[], problems=problems, decision=_test_decision(site, captured))
    samples = [_captured(each, pack_recording(each.sample.recording)) for each in captured.samples]
    return Capture(samples=samples, problems=problems, decision=None)


def _test_decision(site: Site, captured: Captured) -> Message:
    config, samples = site.config, [each.sample for each in captured.samples]
    gallery = site.gallery_cache.gallery()
    verdict = recognise(gallery, samples, config.recognition, looks=captured.looks)
    decision = decide(verdict, None, config.access, site.access_state)
    return site.journal.unwritten(decision.body())


def assess_sample(site: Site, trait: str, recording: bytes) -> CapturedSample:
    """Returns an uploaded recording with its quality, as if a sensor had captured it."""
    offer = Offer(parse_trait(trait), 0, unpack_recording(recording))
    assessed = assess_quality(site.gallery_cache.catalog, site.config.lane, "", offer)
    return _captured(assessed, recording)


def _captured(assessed: AssessedSample, recording: bytes) -> CapturedSample:
    trait, quality = str(assessed.sample.trait), float(assessed.quality)
    return CapturedSample(trait=trait, quality=quality, advice=assessed.advice, recording=recording)
