"""The MQTT broker, as a driver that needs it is handed it."""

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
    """One connection. Once it is lost every call raises OSError, so nothing is ever sent late."""

    def subscribe(self, *filters: str) -> None: ...

    def publish(self, topic: str, payload: bytes | str) -> None:
        """At most once, now."""

    def receive(self, timeout_s: float) -> BrokerMessage | None:
        """The oldest of the few newest messages."""


Connect = Callable[[], Broker]  # raises OSError


def json_object(message: BrokerMessage) -> dict[str, Any]:
    """Empty for anything else."""
    try:
        parsed = json.loads(message.payload[:MAX_ANSWER_BYTES])
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}
