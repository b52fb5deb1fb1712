"""How the roster came to be, where it is written: what gates sync from and audits read.

Each version has a random mark, which tells it from the same number in a history that a restore
has lost. Each person has one touch, which moves to the end of the list whenever they change, so
whoever reads the list to its end, however slowly, has read one whole version.
"""

import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from edged.records.actor import actor
from edged.records.change import Standing
from edged.records.group import Group
from edged.records.message import timestamp
from edged.records.person import Person
from edged.store.database import Database
from edged.store.encoding import GROUPS, PERSON


class Touch(NamedTuple):
    serial: int
    surrogate: str
    standing: Standing
    person: Person | None


class Authorship(NamedTuple):
    time: str
    operator: str


class Ledger:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    def add_version(self, version: int, groups: tuple[Group, ...] | None) -> None:
        made = [secrets.token_hex(8), timestamp(datetime.now(UTC)), actor() or ""]
        dumped = None if groups is None else GROUPS.dump_json(groups)
        self._run("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", [version, *made, dumped])

    def add_grant(self, version: int, person: Person) -> None:
        rights = Person(
            person.id,
            groups=person.groups,
            revoked=person.revoked,
            valid_from=person.valid_from,
            valid_until=person.valid_until,
        )
        record = PERSON.dump_json(rights, exclude_defaults=True).decode()
        self._run("INSERT INTO grants VALUES (?, ?, ?)", [person.id, version, record])

    def touch(self, surrogate: str, standing: Standing) -> None:
        self._run(
            "INSERT OR REPLACE INTO touches SELECT coalesce(max(serial), 0) + 1, ?, ? FROM touches",
            [surrogate, standing],
        )

    def mark(self, version: int) -> str | None:
        rows = self._run("SELECT mark FROM versions WHERE version = ?", [version])
        return rows[0][0] if rows else None

    def touches(self, after: int, most: int) -> list[Touch]:
        query = """
            SELECT serial, surrogate, standing, record FROM touches
            LEFT JOIN people USING (surrogate) WHERE serial > ? ORDER BY serial LIMIT ?
        """
        return [
            Touch(serial, surrogate, standing, record and PERSON.validate_json(record))
            for serial, surrogate, standing, record in self._run(query, [after, most])
        ]

    def withdrawals(self, after: int = 0, most: int = -1) -> dict[str, Standing]:
        """Who is revoked or erased, by surrogate, the newest first."""
        query = """
            SELECT surrogate, standing FROM touches WHERE standing != 'active' AND serial > ?
            ORDER BY serial DESC LIMIT ?
        """
        return dict(self._run(query, [after, most]))

    def history(self, end: str) -> Iterator[tuple[Authorship, list[Group] | None, list[Person]]]:
        """Each version made before `end`: its groups, if they changed, and whose rights did."""
        granted: dict[int, list[Person]] = {}
        for version, record in self._run("SELECT version, record FROM grants"):
            granted.setdefault(version, []).append(PERSON.validate_json(record))
        query = "SELECT version, time, operator, groups FROM versions WHERE time < ? ORDER BY 1"
        for version, time, by, groups in self._run(query, [end]):
            defined = None if groups is None else list(GROUPS.validate_json(groups))
            yield Authorship(time, by), defined, granted.get(version, [])
