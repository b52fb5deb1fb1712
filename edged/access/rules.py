"""Decides whether someone whose identity is settled may enter here and now."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import Enum, auto

from edged.access.settings import Direction, PassbackSettings
from edged.records.group import DAY_MINUTES, EVERYWHERE, HOLIDAY, Group, Span
from edged.records.person import Person
from edged.records.verdict import Reason


@dataclass(frozen=True)
class AccessContext:
    """Holds what the rules need to know about the gate at one moment."""

    gate: str
    local: datetime | None  # the site's wall clock; None while it cannot be trusted
    groups: Mapping[str, Group] = field(default_factory=dict)
    holidays: Collection[date] = ()
    lockdown: bool = False
    in_fleet: bool = False
    is_roster_in_doubt: bool = False  # restored and not yet confirmed, or too long without the hub


def refusal(person: Person, context: AccessContext) -> Reason | None:
    """Returns the first rule that bars this person, or None if they may enter."""
    if person.revoked:
        return Reason.REVOKED
    if context.lockdown:
        return Reason.LOCKDOWN
    if context.is_roster_in_doubt:
        return Reason.ROSTER_UNCONFIRMED
    groups = groups_at_gate(person, context)
    if not groups:
        return Reason.NO_ACCESS
    is_scheduled = all(group.hours for group in groups)
    if not (is_scheduled or person.valid_from or person.valid_until):
        return None
    if (local := context.local) is None:
        return Reason.CLOCK_UNTRUSTED
    if person.valid_from and local < person.valid_from:
        return Reason.NOT_YET_VALID
    if person.valid_until and local >= person.valid_until:
        return Reason.EXPIRED
    hours = (span for group in groups for span in group.hours)
    if is_scheduled and not is_within(hours, local, context.holidays):
        return Reason.OUTSIDE_SCHEDULE
    return None


def groups_at_gate(person: Person, context: AccessContext) -> list[Group]:
    """Returns those of the person's groups that open this gate.

    On a lone gate, someone in no group may enter; until it defines one, groups are labels.
    """
    defined = {**context.groups, EVERYWHERE: Group(EVERYWHERE)}
    groups = [defined[name] for name in person.groups if name in defined]
    if not (context.in_fleet or (person.groups and context.groups)):
        return [defined[EVERYWHERE]]
    return [group for group in groups if not group.gates or context.gate in group.gates]


def is_within(hours: Iterable[Span], local: datetime, holidays: Collection[date]) -> bool:
    """Tells whether the site's wall clock, in summer or winter, is within the weekly hours.

    A span belongs to the day on which it starts, and a holiday is no other kind of day.
    """
    for span in hours:
        end = span.end_minute + DAY_MINUTES * (span.end_minute <= span.start_minute)
        for days_ago in (0, 1):
            started = local.date() - timedelta(days=days_ago)
            day = HOLIDAY if started in holidays else started.weekday()
            minute = days_ago * DAY_MINUTES + 60 * local.hour + local.minute
            if day in span.days and span.start_minute <= minute < end:
                return True
    return False


@dataclass(frozen=True)
class ZoneCrossing:
    """Records someone's last pass through a zone's edge, confirmed by the door's contact."""

    direction: Direction
    time: datetime


class Passback(Enum):
    """Names the results of the anti-passback check."""

    CLEAR = auto()
    VIOLATED = auto()
    SUSPECTED = auto()  # they may have left by a gate that this one has not heard from


def passback(
    settings: PassbackSettings, last: ZoneCrossing | None, now: datetime | None, is_current: bool
) -> Passback:
    """Returns whether someone would enter a zone twice without leaving it, or the reverse.

    `now` is None while the clock is untrusted; `is_current` is false while the hub is away.
    """
    if last is None or last.direction != settings.direction:
        return Passback.CLEAR
    is_fresh = now is not None and now - last.time <= timedelta(hours=settings.stale_hours)
    return Passback.VIOLATED if is_fresh and is_current else Passback.SUSPECTED
