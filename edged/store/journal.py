"""Everything the gate decided or noticed, in a hash chain that is also the MQTT outbox.

Each row's hash covers the row before, and the newest hash is kept apart, so an edited, removed
or cut-off row shows. Rows name people by surrogate; readers get the id while the person exists.
"""

import hashlib
import json
import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from edged.records.actor import actor
from edged.records.message import Message, message
from edged.store.database import Database

Topic = Literal["decision", "event"]
_PAGE_ROWS = 1000
_NAMING = ("person", "card_holder")
_WITH_PEOPLE = """
    SELECT position, topic, message,
        (SELECT id FROM people WHERE surrogate = json_extract(message, '$.person')),
        (SELECT id FROM people WHERE surrogate = json_extract(message, '$.card_holder'))
    FROM journal
"""


@dataclass(frozen=True)
class JournalEntry:
    position: int
    topic: Topic
    message: Message


class JournalRow(NamedTuple):
    """An entry as it is stored, with surrogates."""

    position: int
    topic: Topic
    text: str
    hash: bytes


class Journal:
    def __init__(self, database: Database, gate: str) -> None:
        self._database = database
        self._gate = gate
        self.epoch: str = database.get("epoch")
        self.grew = threading.Event()

    def append(self, topic: Topic, body: Mapping[str, Any]) -> Message:
        """Each topic counts its own `seq`, so a subscriber to one of them can see gaps."""
        database = self._database
        with database.transaction():
            seq = database.get(f"{topic}_seq", 0) + 1
            written = message(self._gate, self.epoch, seq, datetime.now(UTC), body)
            stored = dict(written)
            for key in filter(written.get, _NAMING):
                rows = database.run("SELECT surrogate FROM people WHERE id = ?", [written[key]])
                stored[key] = rows[0][0] if rows else "erased"
            self.adopt(topic, json.dumps(stored, separators=(",", ":"), allow_nan=False))
            database.put(f"{topic}_seq", seq)
        return written

    def adopt(self, topic: Topic, text: str) -> None:
        """Chains a finished message: this journal's own, or at a hub one of a gate's."""
        database = self._database
        with database.transaction():
            position = self.head + 1
            chained = chain(database.get("journal_hash", b""), position, topic, text)
            database.run(
                "INSERT INTO journal VALUES (?, ?, ?, ?)", [position, topic, text, chained]
            )
            database.put("journal_head", position)
            database.put("journal_hash", chained)
        self.grew.set()

    def begin_epoch(self, because: str) -> None:
        """After going back in time, so that no `epoch` and `seq` ever name two messages."""
        with self._database.transaction():
            self.epoch = secrets.token_hex(4)
            for name, value in ("epoch", self.epoch), ("decision_seq", 0), ("event_seq", 0):
                self._database.put(name, value)
            self.event(because)

    def event(self, name: str, **details: Any) -> Message:
        by = {"by": who} if (who := actor()) else {}
        return self.append("event", {"event": name, **details, **by})

    def unwritten(self, body: Mapping[str, Any]) -> Message:
        """A message like the journal's own, for what is not in it."""
        return message(self._gate, self.epoch, None, datetime.now(UTC), body)

    @property
    def head(self) -> int:
        return int(self._database.get("journal_head", 0))

    @property
    def published(self) -> int:
        """The position up to which the broker has acknowledged every entry."""
        return int(self._database.get("journal_published", 0))

    def mark_published(self, position: int) -> None:
        self._database.put("journal_published", position)

    def after(self, position: int, most: int) -> list[JournalEntry]:
        query = f"{_WITH_PEOPLE} WHERE position > ? ORDER BY position LIMIT ?"
        return [_entry(*row) for row in self._database.run(query, [position, most])]

    def rows(self, after: int, most: int) -> list[JournalRow]:
        query = "SELECT * FROM journal WHERE position > ? ORDER BY position LIMIT ?"
        return [JournalRow(*row) for row in self._database.run(query, [after, most])]

    def decision_counts(self, since: str) -> list[tuple[str, str, bool | None, int]]:
        """By decision, reason, and whether the biometrics agreed with a card."""
        query = """
            SELECT json_extract(message, '$.decision'), json_extract(message, '$.reason'),
                json_extract(message, '$.biometrics_agreed'), count(*)
            FROM journal WHERE position > ? AND position <= ? AND topic = 'decision'
                AND json_extract(message, '$.time') >= ?
            GROUP BY 1, 2, 3
        """
        pages = range(0, self.head, _PAGE_ROWS)
        return [
            row for at in pages for row in self._database.run(query, [at, at + _PAGE_ROWS, since])
        ]

    def first_fault(self) -> str | None:
        """None if the chain is whole."""
        with self._database.transaction():
            head, head_hash = self.head, self._database.get("journal_hash", b"")
            if self._database.run("SELECT 1 FROM journal WHERE position > ? LIMIT 1", [head]):
                return f"entries were added after entry {head}"
        reached, chained = 0, b""
        query = "SELECT * FROM journal WHERE position > ? AND position <= ? ORDER BY 1 LIMIT ?"
        while rows := self._database.run(query, [reached, head, _PAGE_ROWS]):
            for position, topic, text, stored_hash in rows:
                if position != reached + 1:
                    return f"entry {reached + 1} was removed"
                reached, chained = position, chain(chained, position, topic, text)
                if chained != stored_hash:
                    return f"entry {position} was altered"
        if reached != head:
            return f"entry {reached + 1} was removed"
        return None if chained == head_hash else "the chain was rewritten"


def chain(previous: bytes, position: int, topic: str, text: str) -> bytes:
    return hashlib.sha256(previous + f"{position} {topic} {text}".encode()).digest()


def _entry(position: int, topic: Topic, text: str, *people: str | None) -> JournalEntry:
    read = json.loads(text)
    for key, person in zip(_NAMING, people, strict=True):
        if read.get(key):
            read |= {key: person} if person else {key: None, "erased": True}
    return JournalEntry(position, topic, read)
