"""The daemon's end of the console's process."""

import logging
import secrets
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from edged.config.console import ConsoleSettings
from edged.config.job import job_for
from edged.config.model import Config
from edged.daemon.child import Child
from edged.daemon.commands import Commands
from edged.daemon.door_link import DoorLink
from edged.daemon.monitor import Monitor
from edged.daemon.previews import Previews
from edged.mqtt.connection import Connection
from edged.operations.running import Preview
from edged.records.actor import actor
from edged.records.errors import BadInput
from edged.records.message import Message
from edged.signing.command import Action

SILENCE_S = 60  # it runs at a low priority, and a busy gate may starve it
LONGEST_RETRY_S = 60

log = logging.getLogger(__name__)


def console_child(
    config: Config, on_fault: Callable[[str | None], None], on_beat: Callable[[], None]
) -> Child:
    def noted(fault: str | None) -> None:
        if config.console and not fault:
            log.info("the console is at %s", config.console.url)
        on_fault(fault)

    return Child(
        "edged.console",
        lambda: job_for(config),
        lambda _: on_beat(),
        noted,
        silence_s=SILENCE_S,
        longest_retry_s=LONGEST_RETRY_S,
    )


def check_port_is_free(console: ConsoleSettings) -> None:
    """For a reload. The gate does not wait for its console, so it would find out too late."""
    try:
        family, *_, address = socket.getaddrinfo(*console.address, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except (OSError, UnicodeError) as error:
        raise BadInput(f"console: cannot listen on {console.listen}: {error}") from None


@dataclass(frozen=True)
class RunningGate:
    monitor: Monitor
    connection: Connection
    door: DoorLink
    commands: Commands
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
