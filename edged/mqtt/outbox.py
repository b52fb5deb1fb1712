"""Publishes the journal in order, from the last entry that the broker acknowledged."""

import logging
import queue
import threading
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from edged.mqtt.connection import Connection
from edged.records.errors import StoreFailed

BATCH = 20  # as many as a broker takes in flight
RETRY_S = 5
_POLL_S = 0.2

log = logging.getLogger(__name__)


class Entry(Protocol):
    @property
    def position(self) -> int: ...
    @property
    def topic(self) -> str: ...
    @property
    def message(self) -> Mapping[str, Any]: ...


class Source(Protocol):
    epoch: str
    grew: threading.Event

    @property
    def published(self) -> int: ...
    def mark_published(self, position: int) -> None: ...
    def after(self, position: int, most: int) -> Sequence[Entry]: ...


class Outbox:
    def __init__(self, journal: Source, connection: Connection) -> None:
        self._journal = journal
        self._connection = connection
        self._acknowledged: queue.SimpleQueue[tuple[int, bool]] = queue.SimpleQueue()
        self._sending = False
        connection.on_acknowledged = self._on_acknowledged

    def run(self, stopping: threading.Event) -> None:
        journal = self._journal
        epoch, sent = journal.epoch, journal.published
        while not stopping.is_set():
            journal.grew.clear()
            try:
                if epoch != journal.epoch:  # a restore may have replaced the journal
                    epoch, sent = journal.epoch, journal.published
                entries = journal.after(sent, BATCH) if self._connection.is_up else []
                if not entries:
                    journal.grew.wait(_POLL_S)
                elif self._send(entries, stopping):
                    sent = entries[-1].position
                    journal.mark_published(sent)
                else:
                    stopping.wait(RETRY_S)
            except StoreFailed as error:
                log.error("the outbox cannot use the journal: %s", error)
                stopping.wait(RETRY_S)

    def _on_acknowledged(self, mid: int, taken: bool) -> None:
        if self._sending:
            self._acknowledged.put((mid, taken))

    def _send(self, entries: Sequence[Entry], stopping: threading.Event) -> bool:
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
