"""Enrols people: all of them, or nobody."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import NotRequired, TypedDict

from edged.enrollment.objections import Candidate, Objection, first_objection, revoked_objection
from edged.enrollment.prepare import OfferedSample, Prepared, candidate_of, prepare
from edged.gallery.rebuild import kept_for_gates, packed_by_stamp
from edged.gallery.stored_features import stored_features
from edged.operations.rights import recorded_consent
from edged.records.change import Change
from edged.records.errors import BadInput, NeedsForce, Unusable
from edged.records.person import Person, parse_id, parse_name
from edged.records.trait import Trait
from edged.site.site import Site
from edged.store.roster import StoredSample

_PROBLEMS_SHOWN = 5


class Applicant(TypedDict):
    person: str
    name: str | None  # None keeps the present one
    groups: list[str]  # joined, in addition to the present ones
    samples: list[OfferedSample]
    consent: NotRequired[str | None]  # how it was given; None keeps what is recorded
    prepared: NotRequired[Prepared]  # from these samples, by a caller that spares the daemon


def enroll(
    site: Site, applicants: Iterator[Applicant], replace: bool = False, force: bool = False
) -> dict[str, int]:
    """How many samples each person gained.

    `replace` drops their earlier samples of the traits offered. `force` accepts samples that
    disagree with each other or with the stored ones, or look like those of someone not revoked.
    """
    site.roster.check_writable()
    details: dict[str, tuple[str | None, list[str], str | None]] = {}
    kept: dict[str, list[StoredSample]] = {}
    candidates: dict[str, Candidate] = {}
    gained: dict[str, int] = {}
    judged: dict[str, str | None] = {}
    uncropped: list[bytes] = []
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
                made = applicant.get("prepared")
                if not made or made["basis"] != site.roster.digests(id_):
                    made = prepare(site, id_, applicant["samples"], replace)
            except Unusable as problem:
                problems.append(str(problem))
                continue
            kept[id_] = [(Trait(trait), sample) for trait, sample in made["samples"]]
            gained[id_], candidates[id_] = len(made["new_traits"]), candidate_of(made)
            uncropped += made["uncropped"]
            if "disagreement" in made:
                judged[id_] = made["disagreement"]
        if problems:
            more = len(problems) - _PROBLEMS_SHOWN
            shown = problems[:_PROBLEMS_SHOWN] + [f"and {more} more"] * (more > 0)
            raise BadInput(f"nothing was enrolled: {' | '.join(shown)}")
        objection = _objection(site, candidates, judged, replace, force)
        if objection and objection.is_final:
            raise BadInput(f"nothing was enrolled: {objection.why}; to let them in, reinstate them")
        if objection and not force:
            raise NeedsForce(
                f"nothing was enrolled: {objection.why}; if that is wrong, add --force"
            )
        features = {id_: candidate.features for id_, candidate in candidates.items()}
        packed = {id_: packed_by_stamp(each) for id_, each in features.items()}
        with site.database.transaction():
            people = tuple(_updated(site, id_, *each) for id_, each in details.items())
            dropped = {id_: each.new_traits if replace else () for id_, each in candidates.items()}
            older = kept_for_gates(site.database, site.roster, dropped)
            change = Change(site.roster.version + 1, "enrolled", people, packed, older)
            site.roster.apply(change, kept)
            if uncropped:  # The features of a crop do not always give the whole sample away.
                site.seen_samples.note_enrolled(uncropped)
        site.gallery_cache.catch_up(features)
    return gained


def _objection(
    site: Site,
    prepared: Mapping[str, Candidate],
    judged: Mapping[str, str | None],
    replace: bool,
    force: bool,
) -> Objection | None:
    """Returns the gravest objection to the batch. With `force`, only the revoked are looked for."""
    roster, revoked_ids = site.roster, site.roster.revoked()
    if force and not revoked_ids:
        return None
    catalog, gallery = site.gallery_cache.catalog, site.gallery_cache.gallery()
    # They are read after the gallery, whose loading rebuilds any that are outdated.
    stored = stored_features(
        roster, {id_: roster.digests(id_) for id_ in {*prepared, *revoked_ids}}
    )
    candidates = {
        # A revoked person's samples are what keeps them out under other ids.
        id_: dataclasses.replace(
            each, stored=stored[id_], starts_anew=replace and id_ not in revoked_ids
        )
        for id_, each in prepared.items()
    }
    revoked = {id_: stored[id_] for id_ in revoked_ids}
    objection = revoked_objection(catalog, gallery, candidates, revoked) if revoked else None
    if objection or force:
        return objection
    why = first_objection(catalog, gallery, candidates, judged)
    return Objection(why) if why else None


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
