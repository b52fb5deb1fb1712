"""Joins a gate to the other systems that its config names."""

from collections.abc import Iterator
from contextlib import contextmanager

from edged.daemon.door_link import DoorLink
from edged.daemon.monitor import Monitor
from edged.integrations.home_assistant import discovery, discovery_topic
from edged.integrations.metrics import JournalCounts, PresentState, serving_metrics
from edged.mqtt.connection import Connection
from edged.operations.site import Site


@contextmanager
def integrations(
    site: Site, connection: Connection, monitor: Monitor, door: DoorLink
) -> Iterator[None]:
    config = site.config
    if config.home_assistant:
        inputs = config.door.inputs if config.door and door.child else None
        connection.retain_at(
            discovery_topic(config.home_assistant, config.gate.id),
            discovery(config.gate.id, config.sensors, inputs),
        )
    if config.metrics:
        state = PresentState(monitor.health, lambda: door.shown, lambda: connection.is_up)
        with serving_metrics(config.metrics, JournalCounts(site.journal), state):
            yield
    else:
        yield
