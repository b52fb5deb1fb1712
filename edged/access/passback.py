"""Applies anti-passback: nobody enters a zone twice without leaving it, or the reverse."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from edged.access.settings import Direction, PassbackSettings


@dataclass(frozen=True)
class ZoneCrossing:
    """Records someone's last pass through a zone's edge, confirmed by the door's contact."""

    direction: Direction
    time: datetime


class Passback(Enum):
    CLEAR = auto()
    VIOLATED = auto()
    SUSPECTED = auto()  # they may have left by a gate that this one has not heard from


def passback(
    settings: PassbackSettings, last: ZoneCrossing | None, now: datetime | None, is_current: bool
) -> Passback:
    """Returns whether a passage in this gate's direction would repeat the last one.

    `now` is None while the clock is untrusted; `is_current` is false while the hub is away.
    """
    if last is None or last.direction != settings.direction:
        return Passback.CLEAR
    is_fresh = now is not None and now - last.time <= timedelta(hours=settings.stale_hours)
    return Passback.VIOLATED if is_fresh and is_current else Passback.SUSPECTED
