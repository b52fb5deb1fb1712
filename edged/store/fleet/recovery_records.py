"""Sealed recovery records: those that a gate keeps, and those that the hub needs no more."""

from collections.abc import Iterable, Mapping

from edged.store.database import Database

MOST_RETURNED_BYTES = 8 << 20  # half of a report


class KeptRecoveryRecords:
    """The records that a gate keeps for its hub, and cannot read."""

    def __init__(self, database: Database) -> None:
        self._run = database.run

    def keep(self, records: Mapping[str, bytes]) -> None:
        for each in records.items():
            self._run("INSERT OR REPLACE INTO deposits VALUES (?, ?)", each)

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._run("DELETE FROM deposits WHERE key = ?", [key])

    def drop_unstaged(self, spared: str) -> None:
        """Drops the records of anyone who is not in the whole roster that has been staged.

        A restored hub could never erase whom it has forgotten.
        """
        query = "DELETE FROM deposits WHERE key != ? AND key NOT IN (SELECT surrogate FROM staged)"
        self._run(query, [spared])

    def newest(self) -> dict[str, bytes]:
        query = """
            SELECT key, sealed FROM (
                SELECT *, sum(length(key) + length(sealed)) OVER (ORDER BY rowid DESC) AS total
                FROM deposits
            ) WHERE total <= ?
        """
        return dict(self._run(query, [MOST_RETURNED_BYTES]))


class SpentRecoveryRecords:
    """Lets a hub use each record once: every gate returns it, and it may have been overruled."""

    def __init__(self, database: Database) -> None:
        self._run = database.run

    def spend(self, key: str, version: int, tag: str) -> bool:
        """Returns False if the record's version is not lost, was undone, or has been recovered."""
        query = """
            SELECT 1 FROM versions WHERE version = ?2 AND mark = ?3
            UNION ALL SELECT 1 FROM undone_versions WHERE mark = ?3
            UNION ALL SELECT 1 FROM recovered WHERE key = ?1 AND version >= ?2
        """
        if is_new := not self._run(query, [key, version, tag]):
            self._run("INSERT OR REPLACE INTO recovered VALUES (?, ?)", [key, version])
        return is_new
