"""Prometheus metrics. They are read from the journal at each scrape, so deciding pays nothing.

Labels hold only decisions, reasons, events, traits, sensors, gates and door states: never a person.
"""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    start_http_server,
)
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edged.integrations.settings import MetricsSettings
from edged.records.errors import StoreFailed, Unavailable
from edged.records.verdict import Reason
from edged.store.fleet.gates import Gates
from edged.store.journal.chain import Journal
from edged.store.roster import Roster

LATENCY_BUCKETS_S = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3)
_PAGE_ROWS = 200  # few, since a decision waits for the store while a page is read

State = Mapping[str, Any]


class JournalCounts(Collector):
    """Counts the decisions and events that have been journalled since it was made."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._position = journal.head
        self._counting = threading.Lock()
        self._counts = CollectorRegistry()
        counter = partial(Counter, registry=self._counts)
        self._decisions = counter("edged_decisions", "Visits decided.", ["decision", "reason"])
        self._missing = counter("edged_missing", "Traits that gave no evidence.", ["trait", "why"])
        self._events = counter("edged_events", "Journalled events.", ["event"])
        self._latency = Histogram(
            "edged_decision_latency_seconds",
            "From a visit's last capture to its decision.",
            buckets=LATENCY_BUCKETS_S,
            registry=self._counts,
        )
        # Prometheus sees no increase in a series that first appears at 1.
        for reason in Reason:
            self._decisions.labels("accept" if reason is Reason.MATCH else "reject", reason)

    def collect(self) -> Iterator[Metric]:
        # A broken store must not hide the other metrics, one of which reports it.
        with self._counting, suppress(StoreFailed):
            while entries := self._journal.after(self._position, _PAGE_ROWS):
                for entry in entries:
                    self._count(entry.message)
                self._position = entries[-1].position
        yield from self._counts.collect()

    def _count(self, message: State) -> None:
        if "event" in message:
            self._events.labels(message["event"]).inc()
            return
        self._decisions.labels(message["decision"], message["reason"]).inc()
        self._latency.observe(message["latency_ms"] / 1000)
        for trait, why in message["missing"].items():
            self._missing.labels(trait, why).inc()


@dataclass(eq=False)
class PresentState(Collector):
    """Turns the `health` and `door/state` messages into gauges, leaving out what is not known."""

    health: Callable[[], State]
    door: Callable[[], State]
    has_broker: Callable[[], bool]

    def collect(self) -> Iterator[Metric]:
        health, door = self.health(), self.door()
        is_unlocked = {"locked": False, "unlocked": True}.get(door["state"])
        for name, meaning, value in (
            ("broker_connected", "Whether the broker is connected.", self.has_broker()),
            ("clock_trusted", "Whether the time is known.", health["clock_trusted"]),
            ("backlog_entries", "Journal entries not yet published.", health.get("backlog")),
            ("roster_version", "The roster in force.", health.get("roster_version")),
            ("door_unlocked", "Whether the lock is released.", is_unlocked),
            ("door_open", "What the door's contact says.", door["open"]),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"edged_{name}", meaning, float(value))
        sensors = {name: state == "up" for name, state in health["sensors"].items()}
        for name, meaning, label, values in (
            ("sensor_up", "Whether a sensor works.", "sensor", sensors),
            ("fault", "A part that has failed.", "part", dict.fromkeys(health["faults"], True)),
            ("door_alarm", "A raised alarm.", "alarm", dict.fromkeys(door["alarms"], True)),
            ("door_mode", "The door's mode.", "mode", {door["mode"]: True}),
        ):
            yield _gauges(name, meaning, label, values)


@dataclass(eq=False)
class FleetState(Collector):
    """Turns a hub's view of its gates into gauges."""

    gates: Gates
    roster: Roster
    has_broker: Callable[[], bool]

    def collect(self) -> Iterator[Metric]:
        gates, now_s = self.gates.all(), time.time()
        for name, meaning, value in (
            ("broker_connected", "Whether the broker is connected.", self.has_broker()),
            ("roster_version", "The roster in force.", self.roster.version),
            ("unknown_gates", "Gates that no change reaches.", len(self.gates.unknown.names())),
            ("unwiped_gates", "Removed gates that may hold a roster.", len(self.gates.unwiped())),
        ):
            yield GaugeMetricFamily(f"edged_{name}", meaning, float(value))
        online = {gate.name: gate.is_online(now_s) for gate in gates}
        applied = {gate.name: gate.state.applied for gate in gates}
        uncollected = {gate.name: gate.uncollected for gate in gates}
        yield _gauges("gate_online", "Whether a gate reports.", "gate", online)
        yield _gauges("gate_roster_version", "The roster that a gate holds.", "gate", applied)
        yield _gauges("gate_backlog_entries", "Entries not yet collected.", "gate", uncollected)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"edged_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], float(value))
    return family


@contextmanager
def serving_metrics(settings: MetricsSettings, *collectors: Collector) -> Iterator[None]:
    """Serves the collectors' metrics over HTTP for the length of the block."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    for collector in collectors:
        registry.register(collector)
    try:
        server, _ = start_http_server(settings.port, settings.host, registry)
    except (OSError, UnicodeError) as error:
        place = f"{settings.host}:{settings.port}"
        raise Unavailable(f"metrics: cannot listen on {place}: {error}") from None
    with server:
        try:
            yield
        finally:
            server.shutdown()
