"""Whether someone whose identity is settled may enter here and now."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

from edged.access.schedule import is_within
from edged.records.group import EVERYWHERE, Group
from edged.records.person import Person
from edged.records.reason import Reason


@dataclass(frozen=True)
class AccessContext:
    gate: str
    local: datetime | None  # the site's wall clock; None while it cannot be trusted
    groups: Mapping[str, Group] = field(default_factory=dict)
    holidays: Collection[date] = ()
    lockdown: bool = False
    in_fleet: bool = False
    is_roster_in_doubt: bool = False  # restored and not yet confirmed, or too long without the hub


def refusal(person: Person, access_context: AccessContext) -> Reason | None:
    if person.revoked:
        return Reason.REVOKED
    if access_context.lockdown:
        return Reason.LOCKDOWN
    if access_context.is_roster_in_doubt:
        return Reason.ROSTER_UNCONFIRMED
    groups = groups_at_gate(person, access_context)
    if not groups:
        return Reason.NO_ACCESS
    is_scheduled = all(group.hours for group in groups)
    if not (is_scheduled or person.valid_from or person.valid_until):
        return None
    if (local := access_context.local) is None:
        return Reason.CLOCK_UNTRUSTED
    if person.valid_from and local < person.valid_from:
        return Reason.NOT_YET_VALID
    if person.valid_until and local >= person.valid_until:
        return Reason.EXPIRED
    hours = (span for group in groups for span in group.hours)
    if is_scheduled and not is_within(hours, local, access_context.holidays):
        return Reason.OUTSIDE_SCHEDULE
    return None


def groups_at_gate(person: Person, access_context: AccessContext) -> list[Group]:
    """On a lone gate, someone in no group may enter; until it defines one, groups are labels."""
    defined = {**access_context.groups, EVERYWHERE: Group(EVERYWHERE)}
    groups = [defined[name] for name in person.groups if name in defined]
    if not (access_context.in_fleet or (person.groups and access_context.groups)):
        return [defined[EVERYWHERE]]
    return [group for group in groups if not group.gates or access_context.gate in group.gates]
