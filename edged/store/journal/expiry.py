"""Keeps the journal within its size and age. The oldest entries go, and an entry says so."""

from bisect import bisect_left

from edged.store.database import Database
from edged.store.journal.chain import Extent, Journal

# Cutting to a little below a limit makes for a few records of gaps, not one for each entry.
KEPT_SHARE = 0.99
LEAST_CUT_BYTES = 10_000
_STEP_ROWS = 250  # few, since a decision waits for the store meanwhile


def expire_some(database: Database, journal: Journal) -> bool:
    """Deletes a few expired entries. Returns False, and writes nothing, if there are none."""
    with database.transaction():
        _record_gap_if_due(journal)
        query = "SELECT position FROM journal WHERE position <= ? ORDER BY 1 LIMIT ?"
        if rows := database.run(query, [journal.gap.position, _STEP_ROWS]):
            database.run("DELETE FROM journal WHERE position <= ?", rows[-1])
        return bool(rows)


def _record_gap_if_due(journal: Journal) -> None:
    def is_within(position: int, most: Extent) -> bool:
        held = journal.extent_from(position)
        return held.size_bytes <= most.size_bytes and held.age_s <= most.age_s

    limit = Extent(int(journal.settings.max_megabytes * 1e6), journal.settings.max_age_s)
    first = journal.gap.position + 1
    if is_within(first, limit):
        return
    kept_bytes = min(int(limit.size_bytes * KEPT_SHARE), limit.size_bytes - LEAST_CUT_BYTES)
    aim = Extent(kept_bytes, limit.age_s * KEPT_SHARE)
    count = bisect_left(range(first, journal.head + 1), True, key=lambda at: is_within(at, aim))
    is_too_old = journal.extent_from(first).age_s > limit.age_s
    journal.record_gap(first + count - 1, "max_days" if is_too_old else "max_megabytes")
