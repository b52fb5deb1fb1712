"""Keeps the journal within its size and age. The oldest entries go, and an entry says so."""

from bisect import bisect_left
from typing import NamedTuple

from edged.store.database import Database
from edged.store.journal.chain import Journal

# Cutting to a little below a limit makes for a few records of gaps, not one for each entry.
KEPT_SHARE = 0.99
LEAST_CUT_BYTES = 10_000
_STEP_ROWS = 250  # few, since a decision waits for the store meanwhile


class Load(NamedTuple):
    """The size and age of the journal from some entry on."""

    size_bytes: int
    age_s: float


def expire_some(database: Database, journal: Journal) -> bool:
    """Deletes a few expired entries. Returns False, and writes nothing, if there are none."""
    with database.transaction():
        _record_gap_if_due(database, journal)
        query = "SELECT position FROM journal WHERE position <= ? ORDER BY 1 LIMIT ?"
        if rows := database.run(query, [journal.gap.position, _STEP_ROWS]):
            database.run("DELETE FROM journal WHERE position <= ?", rows[-1])
        return bool(rows)


def load_from(database: Database, journal: Journal, position: int) -> Load:
    query = "SELECT start_byte, clock_s FROM journal WHERE position >= ? LIMIT 1"
    with database.transaction():
        for start_byte, clock_s in database.run(query, [position]):
            return Load(journal.end_byte - start_byte, journal.clock_s - clock_s)
    return Load(0, 0)


def _record_gap_if_due(database: Database, journal: Journal) -> None:
    def is_within(position: int, most: Load) -> bool:
        load = load_from(database, journal, position)
        return load.size_bytes <= most.size_bytes and load.age_s <= most.age_s

    limit = Load(int(journal.settings.max_megabytes * 1e6), journal.settings.max_age_s)
    first = journal.gap.position + 1
    if is_within(first, limit):
        return
    kept_bytes = min(int(limit.size_bytes * KEPT_SHARE), limit.size_bytes - LEAST_CUT_BYTES)
    aim = Load(kept_bytes, limit.age_s * KEPT_SHARE)
    count = bisect_left(range(first, journal.head + 1), True, key=lambda at: is_within(at, aim))
    is_too_old = load_from(database, journal, first).age_s > limit.age_s
    journal.record_gap(first + count - 1, "max_days" if is_too_old else "max_megabytes")
