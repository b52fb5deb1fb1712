"""Stores each person's last crossing into or out of each zone, for anti-passback."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from edged.access.rules import ZoneCrossing
from edged.access.settings import Direction
from edged.records.message import timestamp
from edged.store.database import Database


class SharedCrossing(NamedTuple):
    """Holds a zone crossing as it travels between a hub and its gates."""

    pseudonym: str
    direction: Direction | None  # None once reset
    time: str


class ZoneCrossings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def last(self, person: str, zone: str) -> ZoneCrossing | None:
        query = "SELECT direction, time FROM passages WHERE person = ? AND zone = ?"
        rows = [row for row in self._database.run(query, [person, zone]) if row[0]]
        return ZoneCrossing(rows[0][0], datetime.fromisoformat(rows[0][1])) if rows else None

    def note(self, person: str, zone: str, crossing: ZoneCrossing) -> None:
        """Stores a crossing at this gate, unless the person has been erased meanwhile."""
        self._database.run(
            "INSERT OR REPLACE INTO passages SELECT id, ?, ?, ?, ? FROM people WHERE id = ?",
            [zone, crossing.direction, timestamp(crossing.time), self._next_serial(), person],
        )

    def merge(self, zone: str, crossing: SharedCrossing) -> None:
        """Stores a crossing from another machine, unless a later one is known."""
        self._database.run(
            """
            INSERT INTO passages SELECT id, ?, ?, ?, ? FROM people WHERE surrogate = ?
            ON CONFLICT DO UPDATE SET
                direction = excluded.direction, time = excluded.time, serial = excluded.serial
            WHERE excluded.time > time
            """,
            [zone, crossing.direction, crossing.time, self._next_serial(), crossing.pseudonym],
        )

    def forget(self, person: str | None) -> None:
        """Resets a person's crossings, or everyone's if `person` is None."""
        query = "SELECT person, zone FROM passages WHERE ?1 IS NULL OR person = ?1"
        for id_, zone in self._database.run(query, [person]):
            self._database.run(
                "UPDATE passages SET direction = NULL, time = ?, serial = ?"
                " WHERE person = ? AND zone = ?",
                [timestamp(datetime.now(UTC)), self._next_serial(), id_, zone],
            )

    @property
    def head(self) -> int:
        """Returns the serial of the newest crossing."""
        return int(self._database.run("SELECT coalesce(max(serial), 0) FROM passages")[0][0])

    def after(self, serial: int, zone: str, most: int) -> dict[int, SharedCrossing]:
        """Returns the zone's next crossings after a serial, by their own serials."""
        query = """
            SELECT serial, surrogate, direction, time FROM passages JOIN people ON id = person
            WHERE serial > ? AND zone = ? ORDER BY serial LIMIT ?
        """
        rows = self._database.run(query, [serial, zone, most])
        return {row[0]: SharedCrossing(*row[1:]) for row in rows}

    def _next_serial(self) -> int:
        """Returns a serial from the clock, so that serials still rise after a restore."""
        return max(self.head + 1, time.time_ns())
