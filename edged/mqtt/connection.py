"""Keeps a daemon's lasting connection to the broker. Only `deliver` waits for the network."""

import json
import logging
import queue
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from edged.mqtt.client import broker_message, make_client
from edged.mqtt.settings import MqttSettings
from edged.records.message import gate_topic
from sensors.broker import BrokerMessage

_GOODBYE_WAIT_S = 1
_POLL_S = 0.2

log = logging.getLogger(__name__)


class Connection:
    """Publishes under a gate's topics, and restores subscriptions and states after an outage."""

    def __init__(self, settings: MqttSettings, gate: str) -> None:
        # During a delivery this gets each acknowledged id, and whether the broker took the message.
        self._acknowledged: queue.SimpleQueue[tuple[int, bool]] | None = None
        self._gate = gate
        self._broker = f"{settings.host}:{settings.port}" + " (TLS)" * settings.uses_tls
        self._retained: dict[str, str] = {}
        self._retaining = threading.Lock()
        self._trouble = ""
        self._listened: list[str] = []
        self._client = client = make_client(settings, f"edged-{gate}")
        client.will_set(gate_topic(gate, "status"), "offline", qos=1, retain=True)
        client.on_connect = self._on_connect
        client.on_connect_fail = lambda *_: self._complain("cannot be reached")
        client.on_disconnect = lambda _, __, ___, why, ____: self._on_disconnect(why)
        client.on_publish = lambda _, __, mid, why, ___: self._on_publish(mid, why)

    @property
    def is_up(self) -> bool:
        return self._client.is_connected()

    def listen(self, topic: str, enqueue: Callable[[BrokerMessage], None], gate: str = "") -> None:
        """Subscribes from the next connection on. What was sent in an outage is never delivered."""
        whole = gate_topic(gate or self._gate, topic)
        self._listened.append(whole)
        self._client.message_callback_add(
            whole, lambda _, __, message: enqueue(broker_message(message))
        )

    def connect(self) -> None:
        """Connects without announcing `online`. A second call does nothing."""
        self._client.loop_start()

    def open(self) -> None:
        """Connects and announces `online`, so call it once the gate can decide."""
        self.retain("status", "online")
        self.connect()

    def retain(self, topic: str, value: str | Mapping[str, Any]) -> None:
        """Publishes a state when it changes and on each connection, and never queues it."""
        self.retain_at(gate_topic(self._gate, topic), value)

    def retain_at(self, topic: str, value: str | Mapping[str, Any]) -> None:
        """Retains a state on a whole topic, which need not be the gate's own."""
        payload = value if isinstance(value, str) else json.dumps(value)
        with self._retaining:
            is_news = self._retained.get(topic) != payload
            self._retained[topic] = payload
            if is_news and self.is_up:
                self._client.publish(topic, payload, retain=True)

    def announce(self, topic: str, message: Mapping[str, Any]) -> None:
        """Publishes a JSON message now, or never."""
        self.send(topic, json.dumps(message).encode())

    def send(self, topic: str, payload: bytes, gate: str = "") -> None:
        """Publishes bytes now, or never. A hub names the gate whose topic it is."""
        if self.is_up:
            self._client.publish(gate_topic(gate or self._gate, topic), payload)

    def deliver(
        self, messages: Iterable[tuple[str, Mapping[str, Any]]], stopping: threading.Event
    ) -> bool:
        """Publishes each message at least once, and returns whether the broker took them all.

        It waits through outages, after which paho sends them again. Only one thread may call it.
        """
        self._acknowledged = queue.SimpleQueue()
        waiting = {
            self._client.publish(gate_topic(self._gate, topic), json.dumps(message), qos=1).mid
            for topic, message in messages
        }
        all_taken = True
        while waiting and not stopping.is_set():
            with suppress(queue.Empty):
                mid, is_taken = self._acknowledged.get(timeout=_POLL_S)
                all_taken &= is_taken or mid not in waiting
                waiting.discard(mid)
        self._acknowledged = None
        if not all_taken:
            log.error("the broker refuses this gate's messages; check its access list")
        return all_taken and not waiting

    def close(self) -> None:
        if self.is_up:
            goodbye = self._client.publish(gate_topic(self._gate, "status"), "offline", 1, True)
            if not goodbye.rc:
                goodbye.wait_for_publish(_GOODBYE_WAIT_S)
        self._client.disconnect()
        self._client.loop_stop()

    def _on_connect(self, client: Client, _: Any, flags: Any, why: ReasonCode, __: Any) -> None:
        if why.is_failure:
            self._complain(f"refused the connection: {why}")
            return
        self._trouble = ""
        log.info("connected to the broker at %s", self._broker)
        for topic in self._listened:
            # Only MQTT 5 can tell a present subscriber that a message was published as retained.
            is_five = client.protocol is MQTTProtocolVersion.MQTTv5
            client.subscribe(
                topic, options=SubscribeOptions(retainAsPublished=True) if is_five else None
            )
        with self._retaining:
            for topic, payload in self._retained.items():
                client.publish(topic, payload, retain=True)

    def _on_publish(self, mid: int, why: ReasonCode) -> None:
        if acknowledged := self._acknowledged:
            acknowledged.put((mid, not why.is_failure))

    def _on_disconnect(self, why: ReasonCode) -> None:
        if why.is_failure and not self._trouble:
            self._complain(f"was lost: {why}")

    def _complain(self, trouble: str) -> None:
        if trouble != self._trouble:
            log.warning("the broker at %s %s; decisions wait in the journal", self._broker, trouble)
        self._trouble = trouble
