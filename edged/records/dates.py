"""Dates as operators type them. Only year-month-day is taken: 01/02/2027 has two meanings."""

from contextlib import suppress
from datetime import date, datetime, time, timedelta

from edged.records.errors import BadInput


def parse_date(typed: str) -> date:
    with suppress(ValueError):
        if 1970 <= (day := date.fromisoformat(typed.strip().replace("/", "-"))).year < 9999:
            return day
    raise BadInput(f"{typed!r} should be a date written as 2027-01-31")


def parse_moment(typed: str, is_end: bool = False) -> datetime:
    """A date alone means the start of that day or, as an end, all of it."""
    day, _, clock = typed.strip().replace("T", " ").partition(" ")
    try:
        if not clock:
            return datetime.combine(parse_date(day), time()) + timedelta(days=is_end)
        at = time.fromisoformat(clock.strip().zfill(5))
    except (ValueError, OverflowError):
        raise BadInput(f"{typed!r} should be written as 2027-01-31 or 2027-01-31 17:30") from None
    if at.tzinfo:
        raise BadInput(f"{typed!r} should be in the site's own time, without a zone")
    return datetime.combine(parse_date(day), at)
