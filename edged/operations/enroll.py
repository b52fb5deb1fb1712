"""Enrols people: all of them, or nobody."""

import dataclasses
from collections.abc import Iterator
from typing import NotRequired, TypedDict

from edged.enrollment.checks import Candidate, first_objection
from edged.enrollment.features import extract_features
from edged.enrollment.packing import pack_sample, unpack_sample
from edged.operations.rebuild import kept_for_gates, packed_by_stamp
from edged.operations.rights import recorded_consent
from edged.operations.site import Site
from edged.records.change import Change
from edged.records.errors import BadInput, Unusable
from edged.records.person import Person, parse_id, parse_name
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.store.roster import StoredSample
from sensors.packing import unpack_recording

_PROBLEMS_SHOWN = 5


class Offered(TypedDict):
    trait: str
    source: str  # what to call it in a message
    recording: bytes


class Applicant(TypedDict):
    person: str
    name: str | None  # None keeps the present one
    groups: list[str]  # joined, in addition to the present ones
    samples: list[Offered]
    consent: NotRequired[str | None]  # how it was given; None keeps what is recorded


def enroll(
    site: Site, applicants: Iterator[Applicant], replace: bool = False, force: bool = False
) -> dict[str, int]:
    """How many samples each person gained.

    `replace` drops their earlier samples of the traits offered. `force` accepts samples that
    disagree with each other or look like someone else's.
    """
    site.roster.check_writable()
    details: dict[str, tuple[str | None, list[str], str | None]] = {}
    kept: dict[str, list[StoredSample]] = {}
    candidates: dict[str, Candidate] = {}
    gained: dict[str, int] = {}
    problems: list[str] = []
    with site.enrolling:
        for applicant in applicants:
            id_ = parse_id(applicant["person"])
            if id_ in details:
                raise BadInput(f"{id_} is listed twice")
            name = applicant["name"] and parse_name(applicant["name"])
            groups = [site.known_group(group) for group in applicant["groups"]]
            details[id_] = name, groups, applicant.get("consent")
            try:
                kept[id_], gained[id_], candidates[id_] = _take(site, id_, applicant, replace)
            except Unusable as problem:
                problems.append(str(problem))
        if problems:
            more = len(problems) - _PROBLEMS_SHOWN
            shown = problems[:_PROBLEMS_SHOWN] + [f"and {more} more"] * (more > 0)
            raise BadInput(f"nothing was enrolled: {' | '.join(shown)}")
        recogniser = site.recogniser
        if not force and (
            why := first_objection(recogniser.catalog, recogniser.gallery(), candidates)
        ):
            raise BadInput(f"nothing was enrolled: {why}; if that is wrong, add --force")
        features = {id_: candidate.features for id_, candidate in candidates.items()}
        packed = {id_: packed_by_stamp(each) for id_, each in features.items()}
        with site.database.transaction():
            people = tuple(_updated(site, id_, *each) for id_, each in details.items())
            dropped = {id_: each.new_traits if replace else () for id_, each in candidates.items()}
            older = kept_for_gates(site.database, site.roster, dropped)
            change = Change(site.roster.version + 1, "enrolled", people, packed, older)
            site.roster.apply(change, kept)
        recogniser.catch_up(features)
    return gained


def _take(
    site: Site, id_: str, applicant: Applicant, replace: bool
) -> tuple[list[StoredSample], int, Candidate]:
    catalog = site.recogniser.catalog
    offered_traits = {offered["trait"] for offered in applicant["samples"]}
    earlier = [
        stored
        for stored in site.roster.samples(id_)
        if not (replace and stored[0] in offered_traits)
    ]
    sources: dict[StoredSample, str] = {}
    for offered in applicant["samples"]:
        sample = Sample(Trait(offered["trait"]), unpack_recording(offered["recording"]))
        try:
            stored = pack_sample(catalog.crop(sample))
        except Unusable as problem:
            raise Unusable(f"{offered['source']}: {problem}") from None
        # The same sample twice would make a person look more constant than they are.
        if stored not in earlier:
            sources.setdefault(stored, offered["source"])
    kept = [*earlier, *sources]
    if not kept:
        raise Unusable(f"{id_} has no samples")
    features, refusals = extract_features(
        catalog, [unpack_sample(*each) for each in kept], len(earlier)
    )
    for at, source in enumerate(sources.values(), start=len(earlier)):
        if at in refusals:
            raise Unusable(f"{source}: {refusals[at]}")
    return kept, len(sources), Candidate(features, {trait for trait, _ in sources})


def _updated(
    site: Site, id_: str, name: str | None, groups: list[str], consent: str | None
) -> Person:
    person = site.roster.person(id_) or Person(id_)
    return dataclasses.replace(
        person,
        name=person.name if name is None else name,
        groups=tuple(dict.fromkeys([*person.groups, *groups])),
        consent=recorded_consent(consent, person.consent),
    )
