"""Sets up what the demo's and the bench's gates need: a broker, a relay and a config."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from amqtt.broker import Broker

from edged.config.load import CONFIG_FILE, load_config
from edged.config.model import Config
from edged.demo.relay import SimulatedRelay
from edged.mqtt.client import BrokerLine
from edged.records.message import gate_topic
from edged.records.trait import Trait

_WAIT_S = 10


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def simulated_equipment(
    folder: Path, gate: str, sensors: Mapping[str, Trait], unlock_s: float, more: str = ""
) -> Iterator[tuple[Config, SimulatedRelay, BrokerLine]]:
    """Yields a gate's config, ending in `more`, its relay, and a subscriber to its decisions."""
    tables = "".join(
        f'sensors.{name} = {{driver = "folder", trait = "{trait}", path = "{name}",'
        " delete_decided = true}\n"
        for name, trait in sensors.items()
    )
    with closing(SimulatedRelay()) as relay, _embedded_broker() as port:
        (folder / CONFIG_FILE).write_text(
            f'gate = {{id = "{gate}"}}\n'
            f'mqtt = {{port = {port}, protocol = "3.1.1"}}\n'
            f'door = {{driver = "lcus", port = "{relay.port}", unlock_seconds = {unlock_s}}}\n'
            f"access = {{trust_clock = true}}\n{tables}{more}"
        )
        config = load_config(folder)
        with closing(BrokerLine(config.mqtt)) as listener:
            listener.subscribe(gate_topic(gate, "decision"))
            yield config, relay, listener


@contextmanager
def _embedded_broker() -> Iterator[int]:
    """Runs an MQTT 3.1.1 broker on loopback, good enough only for a demo, and yields its port."""
    logging.getLogger("amqtt").setLevel(logging.CRITICAL)
    port = free_port()
    config = {
        "listeners": {"default": {"type": "tcp", "bind": f"127.0.0.1:{port}"}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }
    started, stopping = threading.Event(), threading.Event()

    async def serve() -> None:
        broker = Broker(config)
        await broker.start()
        started.set()
        await asyncio.to_thread(stopping.wait)
        await broker.shutdown()

    thread = threading.Thread(target=asyncio.run, args=[serve()], daemon=True)
    thread.start()
    try:
        started.wait(_WAIT_S)
        yield port
    finally:
        stopping.set()
        thread.join(_WAIT_S)
