"""An MQTT broker inside this process, on loopback. It is good enough only for a demo."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from amqtt.broker import Broker

_WAIT_S = 10


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def embedded_broker() -> Iterator[int]:
    """Runs a broker that speaks MQTT 3.1.1, and yields its port."""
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
