"""Lists, revokes and erases people."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypedDict

from edged.operations.site import Site
from edged.records.change import Change
from edged.records.person import Person


class Listed(TypedDict):
    person: str
    name: str
    groups: list[str]
    revoked: bool
    samples: dict[str, int]  # by trait
    cards: list[str]
    has_pin: bool
    factors: str | None
    valid_from: str | None
    valid_until: str | None


def list_people(site: Site) -> list[Listed]:
    counts = site.roster.sample_counts()
    return [listed(person, counts.get(person.id, {})) for person in site.roster.people()]


def listed(person: Person, sample_counts: Mapping[Any, int]) -> Listed:
    return Listed(
        person=person.id,
        name=person.name,
        groups=list(person.groups),
        revoked=person.revoked,
        samples={str(trait): count for trait, count in sample_counts.items()},
        cards=list(person.cards),
        has_pin=person.pin is not None,
        factors=str(person.factors) if person.factors else None,
        valid_from=person.valid_from.isoformat(" ", "minutes") if person.valid_from else None,
        valid_until=person.valid_until.isoformat(" ", "minutes") if person.valid_until else None,
    )


def set_revoked(site: Site, typed: str, revoked: bool) -> str:
    """A revoked person stays in the gallery, so that they are refused by name."""
    with site.database.transaction():
        person = site.known_person(typed)
        if person.revoked != revoked:
            action = "revoked" if revoked else "reinstated"
            changed = replace(person, revoked=revoked)
            site.roster.apply(Change(site.roster.version + 1, action, (changed,)))
    return person.id


def erase_person(site: Site, typed: str) -> str:
    with site.enrolling:
        with site.database.transaction():
            id_ = site.known_person(typed).id
            site.roster.apply(Change(site.roster.version + 1, "erased", erased=(id_,)))
        site.database.scrub()
        site.recogniser.catch_up({id_: {}})
    return id_
