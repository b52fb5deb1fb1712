from contextlib import closing
from types import SimpleNamespace

import pytest

from edged.store.database import Database
from edged.store.journal.chain import Journal
from edged.store.journal.expiry import expire_some
from edged.store.journal.settings import JournalSettings

DAY_S = 24 * 3600
YEAR_S = 365 * DAY_S


class Clocks:
    CLOCK_BOOTTIME = None

    def __init__(self):
        self.wall_s, self.running_s = 57 * YEAR_S, 0

    def time(self):
        return self.wall_s

    def clock_gettime(self, _):
        return self.running_s

    def run(self, seconds):
        self.wall_s += seconds
        self.running_s += seconds


@pytest.fixture
def clocks(monkeypatch):
    monkeypatch.setattr("edged.store.journal.chain.time", made := Clocks())
    return made


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path)) as opened:
        opened.run("PRAGMA synchronous = OFF")
        yield opened


def expire(database, journal):
    while expire_some(database, journal):
        pass


def kept(journal, event="day"):
    return [e.message for e in journal.after(0, 10**6) if e.message["event"] == event]


@pytest.fixture
def cut(database):
    """A journal that has outgrown its size."""
    journal = Journal(database, "north", JournalSettings(max_megabytes=0.1))
    for _ in range(600):
        journal.event("day", padding="x" * 200)
    journal.mark_published(journal.epoch, 100)
    expire(database, journal)
    return SimpleNamespace(journal=journal, first=journal.gap.position + 1)


def test_the_file_stops_growing_at_the_limit(database):
    journal = Journal(database, "north", JournalSettings(max_megabytes=0.5))
    [(empty_pages,)] = database.run("PRAGMA page_count")
    for count in range(4000):
        journal.event("day", padding="x" * (count % 400))
        expire(database, journal)
    [(pages,)] = database.run("PRAGMA page_count")
    assert 0.4e6 < (pages - empty_pages) * 4096 <= 0.5e6
    assert journal.first_fault() is None


def test_the_gap_is_on_record(cut):
    [record] = kept(cut.journal, "journal_expired")
    assert kept(cut.journal)[0]["seq"] == cut.first == record["through"] + 1
    assert (record["limit"], record["entries"]) == ("max_megabytes", cut.first - 1)
    assert record["unpublished"] == cut.first - 1 - 100
    assert cut.journal.published == cut.first - 1
    assert cut.journal.first_fault() is None


@pytest.mark.parametrize("offset", [0, 5])
def test_a_removed_entry_is_not_taken_for_an_expired_one(database, cut, offset):
    database.run("DELETE FROM journal WHERE position = ?", [cut.first + offset])
    assert cut.journal.first_fault() == f"entry {cut.first + offset} was removed"


def test_the_gap_cannot_be_widened(database, cut):
    [row] = cut.journal.rows(0, 1)
    database.run("DELETE FROM journal WHERE position = ?", [row.position])
    database.run(
        "UPDATE journal SET message = json_set(message, '$.through', ?, '$.through_hash', ?)"
        " WHERE position = 601",
        [row.position, row.hash.hex()],
    )
    assert cut.journal.first_fault() == "entry 601 was altered"


def test_entries_may_expire_while_they_are_checked(database, cut, monkeypatch):
    journal, rows = cut.journal, cut.journal.rows
    journal.settings = JournalSettings(max_megabytes=0.1).model_copy(update={"max_megabytes": 0.05})
    monkeypatch.setattr("edged.store.journal.chain._PAGE_ROWS", 10)

    def rows_then_expiry(after, most):
        read = rows(after, most)
        if most == 10:
            expire(database, journal)
        return read

    monkeypatch.setattr(journal, "rows", rows_then_expiry)
    assert journal.first_fault() is None
    assert journal.gap.position > cut.first + 10


@pytest.mark.parametrize("is_off_at_night", [False, True])
def test_entries_are_kept_for_a_year(database, clocks, is_off_at_night):
    journal = Journal(database, "north")
    for day in range(500):
        journal.event("day", day=day)
        clocks.run(DAY_S / 3 if is_off_at_night else DAY_S)
        if is_off_at_night:
            clocks.wall_s, clocks.running_s = clocks.wall_s + DAY_S * 2 / 3, 0
            journal = Journal(database, "north")
        expire(database, journal)
        assert min(day + 1, 360) <= len(kept(journal)) <= 365
    assert kept(journal, "journal_expired")[-1]["limit"] == "max_days"
    assert journal.first_fault() is None


def test_a_clock_that_keeps_jumping_either_way_expires_nothing(database, clocks):
    true_s = clocks.wall_s
    for wrong_s in [-57 * YEAR_S, 0, 70 * YEAR_S, 0] * 50:
        clocks.wall_s = true_s + wrong_s
        journal = Journal(database, "north")
        expire(database, journal)
        journal.event("day")
    assert len(kept(journal)) == 200

    clocks.run(YEAR_S + 1)
    expire(database, journal)
    assert not kept(journal)
    assert journal.first_fault() is None


def test_nothing_is_written_while_nothing_is_due(tmp_path, database, cut):
    before = {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}
    assert not expire_some(database, cut.journal)
    database.refill_reserve()
    assert {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()} == before
