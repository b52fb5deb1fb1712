"""Wires one lane together and runs it."""

import logging
import secrets
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from edged.config.model import Config
from edged.control.server import Control
from edged.daemon.gate.decider import Decider
from edged.daemon.gate.door_commands import DoorCommands
from edged.daemon.gate.door_link import DoorLink
from edged.daemon.gate.entrance import Entrance
from edged.daemon.gate.hub_link import HubLink
from edged.daemon.gate.monitor import Monitor
from edged.daemon.gate.previews import Previews
from edged.daemon.gate.sensor_link import sensor_child
from edged.daemon.safe_state import lock_door
from edged.daemon.service.console_link import console_child
from edged.daemon.service.threads import Threads
from edged.daemon.service.warm_up import warm_up
from edged.integrations.home_assistant import discovery, discovery_topic
from edged.integrations.metrics import JournalCounts, PresentState, serving_metrics
from edged.mqtt.connection import Connection
from edged.mqtt.outbox import Outbox
from edged.records.actor import actor
from edged.records.errors import BadInput, OperatorError
from edged.records.message import Message
from edged.records.progress import Progress, silently
from edged.signing.command import Action
from edged.site.site import DaemonRunning, Preview, Site, own_site


@dataclass(frozen=True)
class RunningGate:
    monitor: Monitor
    connection: Connection
    door: DoorLink
    commands: DoorCommands
    pictures: Previews

    def state(self) -> Message:
        door = self.door.shown | {"can_open": self.door.can_open}
        return {"health": self.monitor.health(), "door": door, "broker": self.connection.is_up}

    def previews(self, known_s: Mapping[str, float]) -> dict[str, Preview]:
        return self.pictures.take(known_s)

    def obey(self, action: str, made_s: float) -> str | None:
        id_, by = secrets.token_hex(8), actor() or "local"
        if refusal := self.commands.obey(id_, Action(action), by, made_s):
            self.monitor.event("command_refused", id=id_, action=action, reason=refusal, by=by)
        return refusal


_POLL_S = 0.2

log = logging.getLogger(__name__)


@contextmanager
def running_gate(
    config: Config, threads: Threads, progress: Progress = silently
) -> Iterator[dict[str, str]]:
    """Ready on entry, with its devices' faults, until the block ends or `threads` are stopping."""
    if config.hub:
        raise BadInput("this is a hub's config; run it with `edged hub run`")
    with ExitStack() as stack:
        try:
            faults = stack.enter_context(_wired(config, threads, progress))
        except DaemonRunning:
            raise
        except Exception:
            # The last door process may have died with the relay on, and no new one has locked it.
            with suppress(OSError, OperatorError):
                lock_door(config)
            raise
        yield faults


@contextmanager
def _wired(config: Config, threads: Threads, progress: Progress) -> Iterator[dict[str, str]]:
    with ExitStack() as stack:
        site = stack.enter_context(own_site(config))
        connection = Connection(config.mqtt, config.gate.id)
        stack.callback(connection.close)
        monitor = Monitor(site, connection)
        door = stack.enter_context(closing(DoorLink(site, monitor, connection)))
        commands = DoorCommands(site, monitor, connection, door)
        stack.callback(threads.stop)
        stack.callback(door.leave_locked, threads)
        # The door comes first: it may have been left unlocked, and loading can take a while.
        children = [door.child] if door.child else []
        for child in children:
            threads.start("door", child.run)
            threads.pulses["door"] = partial(getattr, child, "heard")
        stack.enter_context(integrations(site, connection, monitor, door))

        gallery_cache = site.gallery_cache
        gallery_cache.is_live = True
        traits = {trait for sensor in config.sensors.values() for trait in sensor.traits}
        warm_up(gallery_cache.catalog, traits, gallery_cache.gallery(progress))

        if config.fleet:
            link = HubLink(site, config.fleet, monitor, connection)
            link.on_command_key, link.on_lockdown = commands.trust_hub, commands.show_lockdown
            threads.start("hub", link.run)
        entrance = Entrance(site, monitor, door)
        decider = Decider(site, monitor, entrance, threads.stopping)
        door.on_credential = decider.deliver
        previews = Previews(config)
        site.running = RunningGate(monitor, connection, door, commands, previews)
        for name, table in config.sensors.items():
            children.append(sensor_child(config, name, monitor, previews.before(decider.deliver)))
            previews.follow(name, children[-1])
            threads.start(f"sensor {name}", children[-1].run)
            if not table.traits:
                entrance.readers.append(children[-1])
        for child in children:
            while not (child.tried.wait(_POLL_S) or threads.stopping.is_set()):
                continue
        if config.fleet:
            # Someone may have lost their rights while this gate was off.
            connection.connect()
            link.catch_up(threads.stopping)
        threads.start("decider", decider.run)
        threads.watch("decider")
        threads.start("commands", commands.run)
        threads.start("refit", gallery_cache.keep_fitted)
        threads.start("control", Control(site).run)
        if config.console:
            console = console_child(config, partial(monitor.report, "console"), previews.forget_old)
            threads.start("console", console.run)
        threads.start("monitor", monitor.run)
        threads.start("outbox", Outbox(site.journal, connection).run)
        connection.open()
        log.info("gate %s is ready", config.gate.id)
        yield monitor.health()["faults"]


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
