"""Provides a connection for what must happen now or never: it neither reconnects nor queues."""

import threading
from collections import deque
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from edged.mqtt.client import broker_message, make_client
from edged.mqtt.settings import MqttSettings
from sensors.broker import BrokerMessage

ANSWER_WAIT_S = 5
MAX_WAITING = 64


class BrokerLine:
    """Publishes and receives on one connection, and raises ConnectionError once it is lost."""

    def __init__(self, settings: MqttSettings) -> None:
        self._broker = f"the broker at {settings.host}:{settings.port}"
        self._heard: deque[BrokerMessage] = deque(maxlen=MAX_WAITING)
        self._news = threading.Condition()
        self._answers = 0
        self._trouble = ""
        self._client = client = make_client(settings, reconnects=False)
        client.on_connect = lambda _, __, ___, why, ____: self._on_answer(why)
        client.on_subscribe = lambda _, __, ___, whys, ____: self._on_answer(*whys)
        client.on_disconnect = lambda *_: self._on_answer(trouble="was lost")
        client.on_message = self._on_message
        try:
            client.reconnect()
        except OSError as error:
            raise ConnectionError(f"{self._broker} cannot be reached: {error}") from None
        client.loop_start()
        self._await_answer(0)

    def subscribe(self, *filters: str) -> None:
        answers = self._answers
        self._client.subscribe([(each, 0) for each in filters])
        self._await_answer(answers)

    def publish(self, topic: str, payload: bytes | str) -> None:
        self._check()
        if self._client.publish(topic, payload).rc:
            raise ConnectionError(f"{self._broker} was lost")

    def receive(self, timeout_s: float) -> BrokerMessage | None:
        with self._news:
            self._news.wait_for(lambda: self._heard or self._trouble, timeout_s)
            self._check()
            return self._heard.popleft() if self._heard else None

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _await_answer(self, answers_before: int) -> None:
        with self._news:
            if not self._news.wait_for(lambda: self._answers > answers_before, ANSWER_WAIT_S):
                self._trouble = "does not answer"
        if self._trouble:
            self.close()
        self._check()

    def _check(self) -> None:
        if self._trouble:
            raise ConnectionError(f"{self._broker} {self._trouble}")

    def _on_answer(self, *whys: ReasonCode, trouble: str = "") -> None:
        refusal = next((f"refused: {why}" for why in whys if why.is_failure), trouble)
        with self._news:
            self._answers += 1
            self._trouble = self._trouble or refusal
            self._news.notify_all()

    def _on_message(self, client: Client, _: Any, message: MQTTMessage) -> None:
        with self._news:
            self._heard.append(broker_message(message))
            self._news.notify_all()
