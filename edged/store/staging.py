"""What a gate has heard from its hub and not yet put in force. It survives a restart."""

from collections.abc import Iterable
from typing import NamedTuple

from edged.records.change import ByStamp, Standing
from edged.records.person import Person
from edged.store.database import Database
from edged.store.encoding import PERSON


class Entry(NamedTuple):
    """What a gate should hold for one surrogate."""

    surrogate: str
    standing: Standing
    person: Person | None  # None unless they may use this gate
    digests: dict[str, bytes]  # of their features, by stamp


class Withdrawal(NamedTuple):
    surrogate: str
    standing: Standing
    proof: bytes  # by which a restored hub knows that it once said so


class Staging:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    def add(self, entry: Entry) -> None:
        record = entry.person and PERSON.dump_json(entry.person).decode()
        self._run("DELETE FROM staged WHERE surrogate = ?", [entry.surrogate])
        self._run("INSERT INTO staged VALUES (?, ?, ?)", [entry.surrogate, entry.standing, record])
        for stamp, digest in entry.digests.items():
            self._run(
                "INSERT INTO staged_features VALUES"
                " (?1, ?2, ?3, NOT EXISTS (SELECT 1 FROM packed_features WHERE digest = ?3))",
                [entry.surrogate, stamp, digest],
            )

    def missing(self, most: int) -> list[bytes]:
        query = "SELECT digest FROM staged_features INDEXED BY still_missing WHERE is_missing"
        return [digest for (digest,) in self._run(f"{query} LIMIT ?", [most])]

    def supply(self, digest: bytes, packed: bytes) -> bool:
        """Whether it was missing."""
        query = "UPDATE staged_features SET is_missing = 0 WHERE digest = ? AND is_missing"
        if was_missing := bool(self._run(f"{query} RETURNING 1", [digest])):
            self._run("INSERT OR IGNORE INTO packed_features VALUES (?, ?)", [digest, packed])
        return was_missing

    def entries(self) -> list[Entry]:
        digests: dict[str, dict[str, bytes]] = {}
        for surrogate, stamp, digest, _ in self._run("SELECT * FROM staged_features"):
            digests.setdefault(surrogate, {})[stamp] = digest
        return [
            Entry(key, standing, record and PERSON.validate_json(record), digests.get(key, {}))
            for key, standing, record in self._run("SELECT * FROM staged")
        ]

    def in_force(self, staged_only: bool) -> dict[str, tuple[Person, ByStamp]]:
        """The roster that the entries will replace, by surrogate."""
        people = "staged CROSS JOIN people USING (surrogate)" if staged_only else "people"
        query = f"""
            SELECT surrogate, people.record, stamp, digest FROM {people}
            LEFT JOIN features ON person = id
        """
        held: dict[str, tuple[Person, dict[str, bytes]]] = {}
        for surrogate, record, stamp, digest in self._run(query):
            if surrogate not in held:
                held[surrogate] = PERSON.validate_json(record), {}
            if stamp:
                held[surrogate][1][stamp] = digest
        return dict(held)

    def clear(self) -> None:
        self._run("DELETE FROM staged")

    def withdraw(self, withdrawals: Iterable[Withdrawal]) -> None:
        for each in withdrawals:
            self._run("INSERT OR REPLACE INTO withdrawn VALUES (?, ?, ?)", each)

    def lift_withdrawals(self) -> None:
        """Of those whom the entries reinstate."""
        self._run(
            "DELETE FROM withdrawn WHERE surrogate IN"
            " (SELECT surrogate FROM staged WHERE standing = 'active')"
        )

    def withdrawals(self) -> list[Withdrawal]:
        return [Withdrawal(*row) for row in self._run("SELECT * FROM withdrawn")]
