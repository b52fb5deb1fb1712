"""Says what the gate would decide about some samples, without the door or the journal."""

import time
from dataclasses import replace
from typing import TypedDict

from edged.access.authenticator import decide
from edged.evaluation.explain import explanation_png
from edged.recognition.recognise import recognise
from edged.records.errors import BadInput
from edged.records.message import Message
from edged.records.packing import unpack_recording
from edged.records.person import Factors
from edged.records.sample import OfferedSample, Sample
from edged.records.trait import Trait
from edged.records.verdict import Reason
from edged.site.site import Site
from edged.traits.trace import Trace

_WITH_PIN = (Factors.CARD_AND_PIN, Factors.PIN)  # a card and biometrics do not let them in


class Identification(TypedDict):
    decision: Message
    explanation: bytes | None  # a PNG


def identify(
    site: Site, offered: list[OfferedSample], claim: str | None, explain: bool
) -> Identification:
    sources = {Trait(each["trait"]): each["source"] for each in offered}
    if len(sources) < len(offered):
        raise BadInput("a visit has one sample of each trait")
    holder = site.known_person(claim) if claim is not None else None
    claimed = holder.id if holder else None
    gallery = site.gallery_cache.gallery()
    started_s = time.monotonic()
    samples = [Sample(Trait(s["trait"]), unpack_recording(s["recording"])) for s in offered]
    trace = Trace(wanted=explain)
    verdict = recognise(gallery, samples, site.config.recognition, claimed, trace)
    problems = {trait: f"{sources[trait]}: {why}" for trait, why in verdict.problems.items()}
    latency_ms = 1000 * (time.monotonic() - started_s)
    verdict = replace(verdict, problems=problems)
    decision = decide(verdict, claimed, site.config.access, site.access_state)
    decision = replace(decision, latency_ms=latency_ms)
    if holder and decision.accepted and (holder.factors or site.config.access.factors) in _WITH_PIN:
        decision = replace(decision, reason=Reason.INCOMPLETE)
    return Identification(
        decision=site.journal.unwritten(decision.body()),
        explanation=explanation_png(trace.pictures) if trace.pictures else None,
    )
