"""People, their features and, on the machine that enrols, their samples."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from pydantic import TypeAdapter

from edged.records.change import Change
from edged.records.errors import BadInput
from edged.records.group import Group
from edged.records.person import Person
from edged.records.trait import Trait
from edged.store.database import Database
from edged.store.journal import Journal

StoredSample = tuple[Trait, bytes]
_PAGE_ROWS = 200
_PERSON = TypeAdapter(Person)
_GROUPS = TypeAdapter(tuple[Group, ...])
_DATES = TypeAdapter(tuple[date, ...])


class Roster:
    def __init__(self, database: Database, journal: Journal) -> None:
        self._database = database
        self._journal = journal

    @property
    def version(self) -> int:
        return int(self._database.get("roster_version"))

    @property
    def features_revision(self) -> int:
        """Rises whenever anything that a gallery is fitted to changes."""
        return int(self._database.get("features_revision"))

    def apply(
        self, change: Change, samples: Mapping[str, Sequence[StoredSample]] | None = None
    ) -> None:
        """`samples` replace those of the people they name, in the same transaction."""
        run = self._database.run
        with self._database.transaction():
            if change.version != self.version + 1:
                raise BadInput(f"change {change.version} does not follow roster {self.version}")
            for person in change.people:
                run(
                    "INSERT INTO people VALUES (?, ?, ?)"
                    " ON CONFLICT (id) DO UPDATE SET record = excluded.record",
                    [person.id, secrets.token_hex(12), _PERSON.dump_json(person).decode()],
                )
                run("DELETE FROM credentials WHERE person = ?", [person.id])
            if change.groups is not None:
                self._database.put("groups", _GROUPS.dump_json(change.groups))
            if change.holidays is not None:
                self._database.put("holidays", _DATES.dump_json(change.holidays))
            if change.groups is not None or change.holidays is not None:
                self._journal.event(change.action, roster_version=change.version)
            for id_, kept in (samples or {}).items():
                run("DELETE FROM samples WHERE person = ?", [id_])
                for trait, recording in kept:
                    run("INSERT INTO samples VALUES (?, ?, ?)", [id_, str(trait), recording])
            for id_, features in change.features.items():
                run("DELETE FROM features WHERE person = ?", [id_])
                for stamp, packed in features.items():
                    run("INSERT INTO features VALUES (?, ?, ?)", [id_, stamp, packed])
            for id_ in dict.fromkeys([*(each.id for each in change.people), *change.erased]):
                self._journal.event(change.action, person=id_, roster_version=change.version)
            for id_ in change.erased:
                run("DELETE FROM people WHERE id = ?", [id_])
            for person in change.people:
                self._claim_credentials(person)
            if change.features or change.erased:
                # What was fitted holds traces of everyone it was fitted to.
                run("DELETE FROM generation")
                self._database.put("features_revision", self.features_revision + 1)
            self._database.put("roster_version", change.version)

    def person(self, id_: str) -> Person | None:
        rows = self._database.run("SELECT record FROM people WHERE id = ?", [id_])
        return _PERSON.validate_json(rows[0][0]) if rows else None

    def people(self) -> list[Person]:
        rows = self._database.run("SELECT record FROM people")
        return [_PERSON.validate_json(record) for (record,) in rows]

    def holder(self, credential: str) -> Person | None:
        query = "SELECT person FROM credentials WHERE credential = ?"
        rows = self._database.run(query, [credential])
        return self.person(rows[0][0]) if rows else None

    def groups(self) -> dict[str, Group]:
        stored = _GROUPS.validate_json(self._database.get("groups", "[]"))
        return {group.name: group for group in stored}

    def holidays(self) -> frozenset[date]:
        return frozenset(_DATES.validate_json(self._database.get("holidays", "[]")))

    def sample_counts(self) -> dict[str, dict[Trait, int]]:
        counts: dict[str, dict[Trait, int]] = {}
        query = "SELECT person, trait, count(*) FROM samples GROUP BY person, trait"
        for person, trait, count in self._database.run(query):
            counts.setdefault(person, {})[Trait(trait)] = count
        return counts

    def samples(self, id_: str) -> list[StoredSample]:
        query = "SELECT trait, recording FROM samples WHERE person = ? ORDER BY rowid"
        return [(Trait(trait), packed) for trait, packed in self._database.run(query, [id_])]

    def stamps(self) -> dict[str, set[str]]:
        stamps: dict[str, set[str]] = {}
        for person, stamp in self._database.run("SELECT person, stamp FROM features"):
            stamps.setdefault(person, set()).add(stamp)
        return stamps

    def features(self) -> Iterator[tuple[str, str, bytes]]:
        """Person, stamp and packed features; read in pages, so that a decision never waits long."""
        query = "SELECT * FROM features WHERE (person, stamp) > (?, ?) ORDER BY 1, 2 LIMIT ?"
        rows = [("", "", b"")]
        while rows := self._database.run(query, [*rows[-1][:2], _PAGE_ROWS]):
            yield from rows

    def learnt(self, fitted_to: str) -> bytes | None:
        rows = self._database.run("SELECT learnt FROM generation WHERE fitted_to = ?", [fitted_to])
        return rows[0][0] if rows else None

    def keep_learnt(self, fitted_to: str, learnt: bytes) -> None:
        with self._database.transaction():
            self._database.run("DELETE FROM generation")
            self._database.run("INSERT INTO generation VALUES (?, ?)", [fitted_to, learnt])

    def _claim_credentials(self, person: Person) -> None:
        for credential in person.credentials:
            if holder := self.holder(credential):
                what = f"card {credential}" if credential in person.cards else "that PIN"
                raise BadInput(f"{what} already belongs to {holder.id}")
            self._database.run("INSERT INTO credentials VALUES (?, ?)", [credential, person.id])
