"""Receives one sensor's messages from the broker."""

import time
from collections.abc import Generator
from typing import Annotated

from pydantic import AfterValidator

from sensors.broker import BrokerMessage, Connect
from sensors.feeds.grabber import FIRST_FRAME_S, FrameGrabber


def _one_topic(topic: str) -> str:
    if not topic or set(topic) & set("+#\0"):
        raise ValueError("expected one topic, without + or #, so that no two sensors are mixed")
    return topic


Topic = Annotated[str, AfterValidator(_one_topic)]


class Subscription:
    def __init__(self, connect: Connect, topic: str, deadline_s: float) -> None:
        self._topic = topic
        self._deadline_s = deadline_s
        self._broker = connect()
        self._broker.subscribe(topic)

    def next(self, timeout_s: float) -> BrokerMessage | None:
        """Returns the next message that was not retained and has not waited past the deadline."""
        until_s = time.monotonic() + timeout_s
        while message := self._broker.receive(max(until_s - time.monotonic(), 0)):
            is_fresh = (
                not message.retained and time.monotonic() - message.arrived_s < self._deadline_s
            )
            if is_fresh and message.payload:  # an empty one only clears the broker's store
                return message
        return None

    def grabber(self, fix: str) -> FrameGrabber[BrokerMessage]:
        return FrameGrabber(self._all(), self._deadline_s, f"the topic {self._topic}", fix)

    def _all(self) -> Generator[BrokerMessage, None, None]:
        while message := self.next(self._deadline_s + FIRST_FRAME_S):
            yield message
