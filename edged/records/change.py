"""The only way in which a roster changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from edged.records.group import Group
from edged.records.person import Person


@dataclass(frozen=True)
class Change:
    """Applied whole or not at all, and only to the roster version before its own."""

    version: int
    action: str  # what the journal calls it: "enrolled", "revoked"…
    people: tuple[Person, ...] = ()  # added or replaced
    # Packed features by person, then by method stamp. They replace all that the person had.
    features: Mapping[str, Mapping[str, bytes]] = field(default_factory=dict)
    erased: tuple[str, ...] = ()
    groups: tuple[Group, ...] | None = None  # all of them, if any changed
    holidays: tuple[date, ...] | None = None  # likewise
