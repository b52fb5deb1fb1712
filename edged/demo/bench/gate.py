"""A daemon in its own process, with four folder sensors, a simulated relay and a subscriber."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from edged.config.load import load_config
from edged.config.model import Config
from edged.demo import lane
from edged.demo.broker import embedded_broker
from edged.demo.people import Visitor
from edged.demo.relay import SimulatedRelay
from edged.mqtt.line import BrokerLine
from edged.records.errors import Unavailable
from edged.records.message import Message, gate_topic
from edged.records.trait import Trait

SENSORS = {**lane.SENSORS, "depth": Trait.DEPTH_FACE}
_GATE = "bench"
_REST_S = 0.05  # before each visit, so that it does not meet the end of the last


@dataclass(frozen=True)
class BenchGate:
    config: Config
    listener: BrokerLine

    @contextmanager
    def running(self) -> Iterator[tuple[int, float]]:
        """Runs the daemon, and yields its process id and its seconds until it was online."""
        folder = self.config.folder
        command = [sys.executable, "-m", "edged", "run", "--config", str(folder / "edged.toml")]
        started_s = time.monotonic()
        with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as daemon:
            try:
                while not (heard := self.listener.receive(1)) or heard.payload != b"online":
                    if daemon.poll() is not None:
                        said = (folder / "log").read_text().splitlines()[-1:]
                        raise Unavailable(" ".join(["the bench's gate did not start.", *said]))
                yield daemon.pid, heard.arrived_s - started_s
            finally:
                daemon.terminate()

    def visit(self, visitor: Visitor) -> tuple[Message, float]:
        """Returns a visitor's decision, and the milliseconds from the files' arrival until then."""
        files = lane.sample_files(self.config.folder, SENSORS, visitor)
        time.sleep(_REST_S)
        shown_s = time.monotonic()
        lane.show_to_sensors(files)
        if (heard := self.listener.receive(lane.DECISION_WAIT_S)) is None:
            raise Unavailable("the bench's gate published no decision")
        return json.loads(heard.payload), 1000 * (heard.arrived_s - shown_s)


@contextmanager
def bench_gate(folder: Path) -> Iterator[BenchGate]:
    with ExitStack() as stack:
        relay = stack.enter_context(closing(SimulatedRelay()))
        port = stack.enter_context(embedded_broker())
        (folder / "edged.toml").write_text(_config_text(port, relay.port))
        config = load_config(folder / "edged.toml")
        listener = stack.enter_context(closing(BrokerLine(config.mqtt)))
        listener.subscribe(gate_topic(_GATE, "decision"), gate_topic(_GATE, "status"))
        yield BenchGate(config, listener)


def _config_text(broker_port: int, relay_port: str) -> str:
    sensors = "".join(
        f'sensors.{name} = {{driver = "folder", trait = "{trait}", path = "{name}",'
        " delete_decided = true}\n"
        for name, trait in SENSORS.items()
    )
    return (
        f'gate = {{id = "{_GATE}", state_dir = "state"}}\n'
        f'mqtt = {{port = {broker_port}, protocol = "3.1.1"}}\n'
        f'door = {{driver = "lcus", port = "{relay_port}", unlock_seconds = 1}}\n'
        f"access = {{trust_clock = true}}\n{sensors}"
    )
