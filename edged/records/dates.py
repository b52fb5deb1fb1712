"""Dates as operators type them and spreadsheets save them. None is guessed at."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from enum import StrEnum

from edged.records.errors import BadInput

YEAR_FIRST = "write it as 2027-01-31"
# With every separator as a space.
_SPELLINGS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_YEAR_LAST = re.compile(r"\A\s*(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})\b")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p")


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def parse_date(typed: str) -> date:
    days = {day for order in DateOrder if (day := _read_date(year_first(typed, order)))}
    if len(days) > 1:
        raise BadInput(f"{typed!r} could be {min(days)} or {max(days)}; {YEAR_FIRST}")
    if not days:
        raise BadInput(f"{typed!r} should be a date written as 2027-01-31")
    return days.pop()


def parse_moment(typed: str, is_end: bool = False) -> datetime:
    """A date alone means the start of that day or, as an end, all of it."""
    if not (found := re.search(r"[ T](\d\d?:.*)", typed)):
        return datetime.combine(parse_date(typed), time()) + timedelta(days=is_end)
    day, clock = parse_date(typed[: found.start()]), "".join(found[1].split())
    if re.search("[-+Z]", clock):
        raise BadInput(f"{typed!r} should be in the site's own time, without a zone")
    if not (at := _read(clock, _CLOCKS)):
        raise BadInput(f"{typed!r} should be written as 2027-01-31 or 2027-01-31 17:30")
    return datetime.combine(day, at.time())


def year_first(typed: str, order: DateOrder) -> str:
    """Rewrites a date of numbers that ends in its year, and leaves any other text as it is."""
    return _YEAR_LAST.sub(r"\4-\3-\1" if order is DateOrder.DAY_FIRST else r"\4-\1-\3", typed)


def _read_date(text: str) -> date | None:
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", text.strip(" ,"))
    moment = _read(" ".join(re.findall(r"[^-/.,\s]+", text)), _SPELLINGS)
    return moment.date() if moment and 1970 <= moment.year < 9999 else None


def _read(text: str, spellings: tuple[str, ...]) -> datetime | None:
    for spelling in spellings:
        with suppress(ValueError):
            return datetime.strptime(text, spelling)
    return None
