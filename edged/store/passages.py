"""Where each person last passed, for anti-passback."""

from datetime import datetime

from edged.access.passback import Passage
from edged.records.message import timestamp
from edged.store.database import Database


class Passages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def last(self, person: str, zone: str) -> Passage | None:
        query = "SELECT direction, time FROM passages WHERE person = ? AND zone = ?"
        rows = self._database.run(query, [person, zone])
        return Passage(rows[0][0], datetime.fromisoformat(rows[0][1])) if rows else None

    def note(self, person: str, zone: str, passage: Passage) -> None:
        """Nothing is noted for someone who has been erased meanwhile."""
        self._database.run(
            "INSERT OR REPLACE INTO passages SELECT id, ?, ?, ? FROM people WHERE id = ?",
            [zone, passage.direction, timestamp(passage.time), person],
        )

    def forget(self, person: str | None) -> None:
        """None means everyone."""
        self._database.run("DELETE FROM passages WHERE ?1 IS NULL OR person = ?1", [person])
