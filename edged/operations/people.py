"""Lists, finds, revokes and erases people."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NotRequired, TypedDict

from edged.access.rules import AccessContext, groups_at_gate
from edged.records.change import Change
from edged.records.person import Person, parse_id, parse_name
from edged.records.trait import Trait
from edged.site.site import Site
from edged.store.search import people_matching, sample_counts_of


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
    consent: str
    lacks: NotRequired[list[str]]  # at a hub: traits that their gates sense, without samples


def list_people(site: Site) -> list[Listed]:
    counts = site.roster.sample_counts()
    people = site.roster.people()
    rows = [listed(person, counts.get(person.id, {})) for person in people]
    if site.config.hub:
        sensed = _sensed_traits(site, {person.groups for person in people})
        for row, person in zip(rows, people, strict=True):
            row["lacks"] = sorted(map(str, sensed[person.groups].difference(row["samples"])))
    return rows


def _sensed_traits(site: Site, kinds: set[tuple[str, ...]]) -> dict[tuple[str, ...], set[Trait]]:
    """Returns, for each set of groups, what the gates that they open can sense."""
    sensed: dict[tuple[str, ...], set[Trait]] = {groups: set() for groups in kinds}
    defined = site.roster.groups()
    for gate in site.gates.all():
        context = AccessContext(gate.name, None, defined, in_fleet=True)
        for groups, traits in sensed.items():
            if groups_at_gate(Person("", groups=groups), context):
                traits.update(gate.state.traits)
    return sensed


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
        consent=person.consent,
    )


def set_revoked(site: Site, typed: str, revoked: bool) -> str:
    """Revokes or reinstates. The revoked stay in the gallery, so that they are refused by name."""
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
        site.gallery_cache.catch_up({id_: {}})
        site.database.scrub_after_readers()
    return id_


def find_people(site: Site, text: str, after: str, most: int) -> list[Listed]:
    """Returns a page of the people who match `text`, starting after the id `after`."""
    ids = people_matching(site.database, parse_name(text, "a search"), after, most)
    people = filter(None, map(site.roster.person, ids))
    return [listed(person, sample_counts_of(site.database, person.id)) for person in people]


def is_known(site: Site, typed: str) -> bool:
    return site.roster.person(parse_id(typed)) is not None


def show_person(site: Site, typed: str) -> Listed:
    person = site.known_person(typed)
    return listed(person, sample_counts_of(site.database, person.id))
