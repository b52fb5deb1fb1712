"""Weekly hours on the site's wall clock, so that 08:00 is 08:00 in summer and in winter."""

from collections.abc import Collection, Iterable
from datetime import date, datetime, timedelta

from edged.records.group import DAY_MINUTES, HOLIDAY, Span


def is_within(hours: Iterable[Span], local: datetime, holidays: Collection[date]) -> bool:
    """A span belongs to the day on which it starts, and a holiday is no other kind of day."""
    for span in hours:
        end = span.end_minute + DAY_MINUTES * (span.end_minute <= span.start_minute)
        for days_ago in (0, 1):
            started = local.date() - timedelta(days=days_ago)
            day = HOLIDAY if started in holidays else started.weekday()
            minute = days_ago * DAY_MINUTES + 60 * local.hour + local.minute
            if day in span.days and span.start_minute <= minute < end:
                return True
    return False
