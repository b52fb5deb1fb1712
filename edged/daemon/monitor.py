"""What is working and what is not. A change is logged, journalled and shown in `health`."""

import logging
import queue
import threading
from collections.abc import Callable
from typing import Any

from edged.daemon.logs import fields
from edged.mqtt.connection import Connection
from edged.operations.site import Site
from edged.records.errors import StoreFailed
from edged.records.message import SCHEMA

HEALTH_EVERY_S = 0.5
MAX_WAITING_EVENTS = 1000

log = logging.getLogger(__name__)


class Monitor:
    """Its callers never wait for the disk."""

    def __init__(self, site: Site, connection: Connection) -> None:
        self.more_health: Callable[[], dict[str, Any]] = dict
        self._site = site
        self._connection = connection
        self._faults: dict[tuple[str, str], str | None] = {}
        self._events: queue.Queue[dict[str, Any]] = queue.Queue(MAX_WAITING_EVENTS)
        self._stored: dict[str, int] = {}

    def event(self, name: str, **details: Any) -> None:
        routine = name in ("unlocked", "passed")
        shown = {key: value for key, value in details.items() if key != "person"}
        level = logging.INFO if routine else logging.WARNING
        log.log(level, "%s %s", name, shown or "", extra=fields(event=name, **shown))
        try:
            self._events.put_nowait({"event": name, **details})
        except queue.Full:
            log.error("too many events are waiting for the disk; %s is not journalled", name)

    def passed(self, person: str, decision_seq: int) -> None:
        passback = self._site.config.access.passback
        where = {"zone": passback.zone, "direction": passback.direction} if passback else {}
        self.event("passed", person=person, decision_seq=decision_seq, **where)

    def report(self, part: str, fault: str | None, name: str = "") -> None:
        """`part` is "sensor", "door" or "journal"; `fault` is None while it works."""
        was_down = self._faults.get((part, name)) is not None
        self._faults = self._faults | {(part, name): fault}
        named = {part: name} if name else {}
        if fault and not was_down:
            self.event(f"{part}_lost", **named, cause=fault)
        elif was_down and not fault:
            self.event(f"{part}_restored", **named)

    def working_sensors(self) -> list[str]:
        faults = self._faults.items()
        return [name for (part, name), fault in faults if part == "sensor" and fault is None]

    def run(self, stopping: threading.Event) -> None:
        while not (stopping.is_set() and self._events.empty()):
            self._connection.retain("health", self.health())
            try:
                body = self._events.get(timeout=HEALTH_EVERY_S)
                with self._site.database.transaction():
                    self._site.facts.note_passage(self._site.journal.append("event", body))
            except queue.Empty:
                continue
            except StoreFailed:
                self._connection.announce("event", self._site.journal.unwritten(body))

    def health(self) -> dict[str, Any]:
        site, faults = self._site, self._faults
        try:
            backlog = site.journal.head - site.journal.published
            self._stored = {"roster_version": site.roster.version, "backlog": backlog}
        except StoreFailed as error:
            self.report("journal", str(error))
        working = self.working_sensors()
        return {
            "schema": SCHEMA,
            "gate": site.config.gate.id,
            "epoch": site.journal.epoch,
            "sensors": {name: "up" if name in working else "down" for name in site.config.sensors},
            "faults": {".".join(filter(None, key)): why for key, why in faults.items() if why},
            "clock_trusted": site.clock.is_trusted(),
            **self._stored,
            **self.more_health(),
        }
