"""A real Mosquitto on loopback, and a subscriber that keeps all it hears."""

import getpass
import json
import os
import random
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client

from tests.rig.waiting import eventually


def _own_ports():
    """Below those that the kernel hands out, and none of them another pytest worker's."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = range(20_000 + worker, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
    return iter(random.SystemRandom().sample(ports, len(ports)))


_PORTS = _own_ports()


def free_port():
    """It stays free until its server starts, and while that restarts."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is left")


def await_port(port):
    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(answers)


class Mosquitto:
    def __init__(self, folder, extra="allow_anonymous true"):
        self._program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if not self._program:
            pytest.skip("Mosquitto is not installed")
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.port = free_port()
        self.configure(extra)

    def configure(self, extra):
        (self.folder / "mosquitto.conf").write_text(
            f"listener {self.port} 127.0.0.1\nuser {getpass.getuser()}\nlog_dest none\n"
            f"persistence true\npersistence_location {self.folder}/\n"
            f"set_tcp_nodelay true\n{extra}\n"
        )

    def start(self):
        self.process = subprocess.Popen([self._program, "-c", self.folder / "mosquitto.conf"])
        await_port(self.port)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class Subscriber:
    """Its session outlives a restart of the broker, as a site's own consumer's should."""

    def __init__(self, broker, topic="edged/#", name="test"):
        self.heard = []
        subscribed = []
        self.client = Client(CallbackAPIVersion.VERSION2, name, clean_session=False)
        self.client.on_connect = lambda client, *_: client.subscribe(topic, 1)
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.on_message = lambda _, __, message: self.heard.append(message)
        self.client.reconnect_delay_set(1, 1)
        self.client.connect("127.0.0.1", broker.port)
        self.client.loop_start()
        eventually(lambda: subscribed)

    def texts(self, topic):
        return [each.payload.decode() for each in self.heard if each.topic == topic]

    def messages(self, topic):
        return [json.loads(text) for text in self.texts(topic)]

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()
