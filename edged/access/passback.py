"""Nobody enters a zone twice without leaving it, or leaves it twice without entering."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from edged.access.settings import Direction, PassbackSettings


@dataclass(frozen=True)
class ZoneCrossing:
    """Someone's last pass through a zone's edge, confirmed by the door's contact."""

    direction: Direction
    time: datetime


class Passback(Enum):
    CLEAR = auto()
    VIOLATED = auto()
    SUSPECTED = auto()  # they may have left by a gate that this one has not heard from


def passback(
    settings: PassbackSettings, last: ZoneCrossing | None, now: datetime | None, is_current: bool
) -> Passback:
    """`now` is None while the clock is untrusted; `is_current` is false while the hub is away."""
    if last is None or last.direction != settings.direction:
        return Passback.CLEAR
    is_fresh = now is not None and now - last.time <= timedelta(hours=settings.stale_hours)
    return Passback.VIOLATED if is_fresh and is_current else Passback.SUSPECTED
