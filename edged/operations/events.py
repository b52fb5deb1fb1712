"""Reads and checks the journal."""

from typing import TypedDict

from edged.operations.site import Site
from edged.records.message import Message


class Verified(TypedDict):
    entries: int
    fault: str | None


def journal_head(site: Site) -> int:
    return site.journal.head


def read_journal(site: Site, after: int, through: int) -> list[Message]:
    entries = site.journal.after(after, through - after)
    return [entry.message for entry in entries if entry.position <= through]


def verify_journal(site: Site) -> Verified:
    return Verified(entries=site.journal.head, fault=site.journal.first_fault())
