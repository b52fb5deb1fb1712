"""Defines the MQTT connection that is handed to a driver which needs one."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

MAX_ANSWER_BYTES = 65_536


class BrokerMessage(NamedTuple):
    topic: str
    payload: bytes
    retained: bool
    arrived_s: float  # on the monotonic clock


class Broker(Protocol):
    """Talks over one connection. Once it is lost every call raises OSError, so nothing is late."""

    def subscribe(self, *filters: str) -> None: ...

    def publish(self, topic: str, payload: bytes | str) -> None:
        """Sends a message now, and at most once."""

    def receive(self, timeout_s: float) -> BrokerMessage | None:
        """Returns the oldest of the few newest messages, or None if none came in time."""


Connect = Callable[[], Broker]  # raises OSError


def json_object(message: BrokerMessage) -> dict[str, Any]:
    """Returns the JSON object in a message, or an empty one if it holds anything else."""
    try:
        parsed = json.loads(message.payload[:MAX_ANSWER_BYTES])
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}
