"""Publishes the journal in order, from the last entry that the broker acknowledged.

How far it has got reaches the disk with the next entry. It is worth a write of its own only after a
decision or a full batch, so a crash repeats at most a few events.
"""

import logging
import queue
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from edged.mqtt.connection import Connection
from edged.records.errors import StoreFailed

BATCH = 20  # as many as a broker takes in flight
RETRY_S = 5
_POLL_S = 0.2

log = logging.getLogger(__name__)


class Publishable(Protocol):
    @property
    def position(self) -> int: ...
    @property
    def topic(self) -> str: ...
    @property
    def message(self) -> Mapping[str, Any]: ...


class PublishableJournal(Protocol):
    epoch: str
    grew: threading.Event

    @property
    def published(self) -> int: ...
    def mark_published(self, epoch: str, position: int) -> None: ...
    def store_published(self, at_least: int) -> None: ...
    def after(self, position: int, most: int) -> Sequence[Publishable]: ...


class Outbox:
    def __init__(self, journal: PublishableJournal, connection: Connection) -> None:
        self._journal = journal
        self._connection = connection
        self._acknowledged: queue.SimpleQueue[tuple[int, bool]] = queue.SimpleQueue()
        self._sending = False
        self._epoch = ""
        self._sent = 0
        self._worth_storing = 0
        connection.on_acknowledged = self._on_acknowledged

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            try:
                self._take_turn(stopping)
            except StoreFailed as error:
                log.error("the outbox cannot use the journal: %s", error)
                stopping.wait(RETRY_S)
        with suppress(StoreFailed):
            self._journal.store_published(self._sent)

    def _take_turn(self, stopping: threading.Event) -> None:
        journal = self._journal
        journal.grew.clear()
        if self._epoch != (epoch := journal.epoch):  # a restore may have replaced the journal
            self._epoch, self._sent = epoch, journal.published
        entries = journal.after(self._sent, BATCH) if self._connection.is_up else []
        if not entries:
            if not journal.grew.wait(_POLL_S):
                self._store()
        elif self._send(entries, stopping):
            self._sent = entries[-1].position
            journal.mark_published(epoch, self._sent)
            decisions = [entry.position for entry in entries if entry.topic == "decision"]
            self._worth_storing = max([self._worth_storing, *decisions])
            if len(entries) == BATCH:
                self._worth_storing = self._sent
                self._store()
        else:
            stopping.wait(RETRY_S)

    def _store(self) -> None:
        """A disk that takes no writes must not hold up what is already in the journal."""
        position, self._worth_storing = self._worth_storing, 0
        if position:
            with suppress(StoreFailed):
                self._journal.store_published(position)

    def _on_acknowledged(self, mid: int, taken: bool) -> None:
        if self._sending:
            self._acknowledged.put((mid, taken))

    def _send(self, entries: Sequence[Publishable], stopping: threading.Event) -> bool:
        self._acknowledged = queue.SimpleQueue()
        self._sending = True
        waiting = {self._connection.deliver(entry.topic, entry.message) for entry in entries}
        all_taken = True
        while waiting and not stopping.is_set():
            try:
                mid, taken = self._acknowledged.get(timeout=_POLL_S)
            except queue.Empty:
                continue
            all_taken &= taken or mid not in waiting
            waiting.discard(mid)
        self._sending = False
        if not all_taken:
            log.error("the broker refuses this gate's messages; check its access list")
        return all_taken and not waiting
