"""Hears topics on a broker."""

import queue
import threading
from typing import Any, NamedTuple, Self

from paho.mqtt.client import Client, MQTTMessage

from edged.mqtt.client import make_client
from edged.mqtt.settings import MqttSettings
from edged.records.errors import BadInput

CONNECT_WAIT_S = 10


class Heard(NamedTuple):
    topic: str
    payload: bytes
    retained: bool


class Listener:
    def __init__(self, settings: MqttSettings, *filters: str) -> None:
        self.heard: queue.SimpleQueue[Heard] = queue.SimpleQueue()
        self._settings = settings
        self._subscribed = threading.Event()
        self._client = make_client(settings)
        self._client.on_connect = lambda client, *_: client.subscribe([(f, 1) for f in filters])
        self._client.on_subscribe = lambda *_: self._subscribed.set()
        self._client.on_message = self._on_message

    def __enter__(self) -> Self:
        self._client.loop_start()
        if not self._subscribed.wait(CONNECT_WAIT_S):
            self.__exit__()
            raise BadInput(f"no broker answers at {self._settings.host}:{self._settings.port}")
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _on_message(self, client: Client, _: Any, message: MQTTMessage) -> None:
        self.heard.put(Heard(message.topic, bytes(message.payload), message.retain))
