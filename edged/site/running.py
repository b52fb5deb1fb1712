"""What only a running daemon knows or can do."""

from collections.abc import Mapping
from typing import Protocol, TypedDict

from edged.records.message import Message


class Preview(TypedDict):
    captured_s: float
    planes: bytes | None  # packed arrays by Plane; None if the caller has them already


class RunningDaemon(Protocol):
    def state(self) -> Message:
        """Its `health` and `door` messages, and whether the `broker` is up."""

    def previews(self, known_s: Mapping[str, float]) -> dict[str, Preview]:
        """By sensor. `known_s` says which the caller has."""

    def obey(self, action: str, made_s: float) -> str | None:
        """A door command from this machine. Returns why it was refused."""
