"""Defines the messages between the daemon and its child processes, and the link for them."""

from dataclasses import dataclass, fields
from enum import EnumType
from typing import Any, TypedDict, get_args

from edged.access.door import Grant, Mode
from edged.ipc.link import Link
from sensors.reader import Credential, Prompt


@dataclass(frozen=True)
class Job:
    """Gives a child, as its first order, the config and whatever else it needs to start."""

    values: dict[str, Any]


@dataclass(frozen=True)
class SetMode:
    mode: Mode
    made_s: float


@dataclass(frozen=True)
class ShowPrompt:
    prompt: Prompt


@dataclass(frozen=True)
class SendPreview:
    """Asks a stream's process to send a small copy of its next frame."""


@dataclass(frozen=True)
class Heartbeat:
    """Says that the child works and has nothing else to report."""


@dataclass(frozen=True)
class DeviceLost:
    cause: str


@dataclass(frozen=True)
class PackedReading:
    packed: bytes


@dataclass(frozen=True)
class PackedSighting:
    packed: bytes


@dataclass(frozen=True)
class DoorEvent:
    name: str
    details: dict[str, Any]  # as they are journalled


class DoorState(TypedDict):
    """Holds the part of the `door/state` topic that the door process knows."""

    state: str
    mode: str
    open: bool | None
    alarms: list[str]


@dataclass(frozen=True)
class DoorStatus:
    door: DoorState
    has_reader: bool
    reader_fault: str | None


@dataclass(frozen=True)
class DoorInputs:
    """Reports the levels of the door's inputs to `edged doctor`."""

    levels: dict[str, bool]
    reader_fault: str | None


Order = Job | Grant | SetMode | ShowPrompt | SendPreview
DoorReport = Credential | DoorEvent | DoorStatus | DoorInputs
Report = Heartbeat | DeviceLost | PackedReading | PackedSighting | DoorReport

_KINDS = {kind.__name__: kind for kind in get_args(Order | Report)}


class WorkerLink(Link):
    """Carries orders to a child and its reports back, each as its kind and fields."""

    def send(self, message: Order | Report) -> None:
        super().send([type(message).__name__, vars(message)])

    def receive(self) -> Order | Report:
        name, values = super().receive()
        for field in fields(_KINDS[name]):
            if isinstance(field.type, EnumType):
                values[field.name] = field.type(values[field.name])
        message: Order | Report = _KINDS[name](**values)
        return message
