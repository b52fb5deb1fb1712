"""The daemon's end of the door process."""

from typing import Any

from edged.config.model import Config, DoorTable
from edged.daemon.child import Child
from edged.daemon.monitor import Monitor
from edged.mqtt.connection import Connection
from edged.records.message import SCHEMA

SILENCE_S = 1.5
LONGEST_RETRY_S = 2  # a relay that comes back may still be on


class DoorLink:
    def __init__(
        self, config: Config, door: DoorTable, monitor: Monitor, connection: Connection
    ) -> None:
        self._gate = config.gate.id
        self._monitor = monitor
        self._connection = connection
        job = {
            "driver": door.driver,
            "keys": door.driver_keys,
            "folder": str(config.folder),
            "unlock_seconds": door.unlock_seconds,
        }
        self.child = Child(
            "edged.daemon.door_host",
            job,
            self._on_message,
            self._on_fault,
            silence_s=SILENCE_S,
            longest_retry_s=LONGEST_RETRY_S,
        )

    def grant(self, seq: int, made_s: float) -> None:
        if not self.child.offer({"seq": seq, "made_s": made_s}):
            self._monitor.event("unlock_failed", decision_seq=seq, cause="the relay is down")

    def show(self, state: str) -> None:
        self._connection.retain(
            "door/state", {"schema": SCHEMA, "gate": self._gate, "state": state}
        )

    def _on_message(self, message: dict[str, Any]) -> None:
        if "state" in message:
            self.show(message["state"])
        if seq := message.get("expired"):
            self._monitor.event("unlock_failed", decision_seq=seq, cause="the accept had expired")

    def _on_fault(self, fault: str | None) -> None:
        self._monitor.report("door", fault)
        if fault:
            self.show("unknown")
