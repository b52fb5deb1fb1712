"""Finds people and journal entries, a page at a time, however many there are."""

from typing import TypedDict

from edged.operations.people import Listed, listed
from edged.records.dates import parse_end, parse_start
from edged.records.message import Message, timestamp
from edged.records.person import parse_id, parse_name
from edged.site.site import Site
from edged.store.search import journal_positions, people_matching, sample_counts_of


class Found(TypedDict):
    position: int
    message: Message
    name: str  # of the person whom it is about, if they have one


def find_people(site: Site, text: str, after: str, most: int) -> list[Listed]:
    ids = people_matching(site.database, parse_name(text, "a search"), after, most)
    people = filter(None, map(site.roster.person, ids))
    return [listed(person, sample_counts_of(site.database, person.id)) for person in people]


def is_known(site: Site, typed: str) -> bool:
    return site.roster.person(parse_id(typed)) is not None


def show_person(site: Site, typed: str) -> Listed:
    person = site.known_person(typed)
    return listed(person, sample_counts_of(site.database, person.id))


def find_entries(site: Site, typed: dict[str, str], before: int | None, most: int) -> list[Found]:
    """Newest first. `typed` may hold topic, decision, what, gate, by, person, since and until."""
    wanted = dict(typed)
    for key in {"since", "until"} & typed.keys():
        if moment := (parse_start if key == "since" else parse_end)(wanted.pop(key)):
            wanted[key] = timestamp(moment.replace(tzinfo=site.config.access.time_zone))
    if "person" in typed:
        wanted["person"] = site.known_person(typed["person"]).id
    end = site.journal.head + 1
    found = []
    for position in journal_positions(site.database, wanted, min(before or end, end), most):
        for entry in site.journal.after(position - 1, 1):
            person = site.roster.person(entry.message.get("person") or "")
            name = person.name if person else ""
            found.append(Found(position=entry.position, message=entry.message, name=name))
    return found
