"""A group says where and when its members may enter."""

import re
from dataclasses import dataclass

from edged.records.errors import BadInput

EVERYWHERE = "everywhere"  # built in: every gate, at any time
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "holiday")
HOLIDAY = DAYS.index("holiday")
DAY_MINUTES = 24 * 60
_TIME = r"(\d{1,2})[:.](\d\d)"


@dataclass(frozen=True)
class Span:
    """Holds hours on the site's wall clock. An end at or before the start is on the next day."""

    days: tuple[int, ...]  # on which it starts; indexes into DAYS
    start_minute: int
    end_minute: int

    def __str__(self) -> str:
        days = ",".join(DAYS[day] if day == HOLIDAY else DAYS[day][:3] for day in self.days)
        start, end = (f"{m // 60:02}:{m % 60:02}" for m in (self.start_minute, self.end_minute))
        return f"{days} {start}-{end}"


@dataclass(frozen=True)
class Group:
    name: str
    hours: tuple[Span, ...] = ()  # none: at any time
    gates: tuple[str, ...] = ()  # none: every gate


def parse_span(typed: str) -> Span:
    """Reads hours such as "mon-fri 08:00-18:00" or "sat,sun,holiday 22:00-06:00"."""
    text = typed.strip().lower().replace("–", "-")
    if not (found := re.fullmatch(rf"([a-z, -]+?) +{_TIME} *- *{_TIME}", text)):
        raise BadInput(f"hours {typed!r} should look like 'mon-fri 08:00-18:00'")
    start_hour, start_minute, end_hour, end_minute = map(int, found.groups()[1:])
    start, end = 60 * start_hour + start_minute, 60 * end_hour + end_minute
    if max(start_minute, end_minute) > 59 or start >= DAY_MINUTES or end > DAY_MINUTES:
        raise BadInput(f"hours {typed!r} hold a time that is not on a 24-hour clock")
    if start == end:
        raise BadInput(f"hours {typed!r} start as they end; a whole day is 00:00-24:00")
    days = {day for part in found[1].split(",") for day in _days(part.strip())}
    return Span(tuple(sorted(days)), start, end)


def _days(part: str) -> list[int]:
    if part == "daily":
        return list(range(7))
    first, dash, last = (word.strip() for word in part.partition("-"))
    if not dash:
        return [_day(first, DAYS)]
    start, end = _day(first, DAYS[:7]), _day(last, DAYS[:7])
    return [(start + ahead) % 7 for ahead in range((end - start) % 7 + 1)]


def _day(word: str, names: tuple[str, ...]) -> int:
    for at, name in enumerate(names):
        if len(word) >= 3 and f"{name}s".startswith(word):
            return at
    raise BadInput(f"unknown day {word!r}; use mon to sun, daily or holiday")
