"""Changes a person's name, groups, cards, PIN, factors and dates."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import TypedDict

from edged.records.actor import actor
from edged.records.change import Change
from edged.records.dates import parse_end, parse_start
from edged.records.errors import BadInput
from edged.records.person import (
    Factors,
    Person,
    is_placeholder,
    parse_card,
    parse_id,
    parse_name,
    pin_digest,
)
from edged.records.wording import suggestion
from edged.site.site import Site

NONE = "none"  # clears a value
LONE_PIN_DIGITS = 6  # a PIN that needs no card can be guessed against every visitor at once


class Rights(TypedDict, total=False):
    """Holds changes to a person as they were typed. What is left out stays as it is."""

    name: str
    join: list[str]
    leave: list[str]
    add_cards: list[str]
    remove_cards: list[str]
    pin: str
    factors: str
    valid_from: str
    valid_until: str
    consent: str  # how it was given, such as the number of a form


def set_rights(site: Site, typed: str, rights: Rights, is_new: bool) -> str:
    with site.database.transaction():
        if is_new and site.roster.person(parse_id(typed)):
            raise BadInput(f"{typed} already exists; change them with `edged person set`")
        before = Person(parse_id(typed)) if is_new else site.known_person(typed)
        person, action = with_rights(site, before, rights), "added" if is_new else "changed"
        site.roster.apply(Change(site.roster.version + 1, action, (person,)))
    return person.id


def with_rights(site: Site, before: Person, rights: Rights) -> Person:
    joined = [site.known_group(name) for name in rights.get("join", [])]
    person = replace(
        before,
        name=parse_name(rights.get("name", before.name)),
        groups=_edited([*before.groups, *joined], rights.get("leave", []), parse_id, "group"),
        cards=_cards(before, rights),
        pin=_pin(rights["pin"]) if "pin" in rights else before.pin,
        factors=_factors(rights["factors"]) if "factors" in rights else before.factors,
        valid_from=_moment(rights.get("valid_from"), before.valid_from, parse_start),
        valid_until=_moment(rights.get("valid_until"), before.valid_until, parse_end),
        consent=recorded_consent(rights.get("consent"), before.consent),
    )
    if person.valid_from and person.valid_until and person.valid_from >= person.valid_until:
        raise BadInput(f"{person.id} would expire before becoming valid")
    is_new_lone_pin = person.factors is Factors.PIN and person.pin not in before.credentials
    if is_new_lone_pin and person.pin and len(rights.get("pin", "")) < LONE_PIN_DIGITS:
        raise BadInput(f"a PIN that is used without a card needs {LONE_PIN_DIGITS} digits or more")
    defined = site.roster.groups().keys()
    if defined & {*before.groups} and not person.groups and not site.access_state.in_fleet:
        raise BadInput(
            f"in no group, {person.id} could enter at any time; revoke them, or join 'everywhere'"
        )
    return person


def reset_passback(site: Site, typed: str | None) -> None:
    """Allows a person's next passage in either direction, or with None everyone's."""
    with site.database.transaction():
        person = site.known_person(typed).id if typed is not None else None
        site.access_state.crossings.forget(person)
        site.journal.event("passback_reset", person=person)


def _edited(
    present: Sequence[str], dropped: Sequence[str], parse: Callable[[str], str], of: str
) -> tuple[str, ...]:
    unwanted = {parse(each) for each in dropped}
    for absent in unwanted - {*present}:
        raise BadInput(f"they have no {of} {absent!r}")
    return tuple(each for each in dict.fromkeys(present) if each not in unwanted)


def _cards(before: Person, rights: Rights) -> tuple[str, ...]:
    typed = rights.get("add_cards", [])
    added = [parse_card(card) for card in typed if not is_placeholder(card)]
    cards = _edited([*before.cards, *added], rights.get("remove_cards", []), parse_card, "card")
    if NONE in map(str.lower, typed):
        return tuple(dict.fromkeys(added))
    cards = replace(before, cards=cards).real_cards
    if typed and cards and not added:
        raise BadInput(f"{typed[0]!r} stands for no card; to withdraw their cards, give '{NONE}'")
    return cards


def _pin(typed: str) -> str | None:
    if typed == NONE:
        return None
    if not re.fullmatch("[0-9]{4,12}", typed):
        raise BadInput("a PIN is 4 to 12 digits")
    return pin_digest(typed)


def _factors(typed: str) -> Factors | None:
    name = typed.lower().replace(" ", "")
    if name != NONE and name not in list(Factors):
        raise BadInput(f"unknown factors {typed!r}; {suggestion(name, Factors)}")
    return None if name == NONE else Factors(name)


def recorded_consent(typed: str | None, present: str) -> str:
    """Returns the consent to store. Recording the same words again keeps the first date."""
    if typed is None or present.partition(": ")[2] == (words := parse_name(typed, "consent")):
        return present
    if words.lower() in ("", NONE):
        return ""
    return f"{date.today()} by {actor() or 'an operator'}: {words}"


def _moment(
    typed: str | None, present: datetime | None, parse: Callable[[str], datetime | None]
) -> datetime | None:
    if typed is None:
        return present
    return None if typed.lower() == NONE else parse(typed)
