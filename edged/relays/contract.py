"""Defines what every relay driver promises. The door process runs it, and does nothing else."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

from edged.relays.settings import GPIO_CHIP
from edged.settings import Settings
from sensors.broker import Connect
from sensors.reader import Credential, Prompt


@dataclass(frozen=True)
class RelayContext:
    """Holds what a driver is given besides its own settings."""

    connect: Connect
    command_key_file: Path
    inputs: Sequence[int] = ()  # the board's own inputs that are wired to something
    gpio_chip: Path = GPIO_CHIP


Surroundings = RelayContext  # Third-party drivers import it under this name.


@dataclass(frozen=True)
class Polled:
    """Holds what a relay has reported since it was last polled."""

    inputs: Mapping[int, bool] = field(default_factory=dict)  # True is closed; new readings only
    credentials: Sequence[Credential] = ()  # from a reader on the relay's bus
    reader_fault: str | None = None  # the door goes on without its reader
    is_on: bool | None = None  # if the relay has just said


class Relay(Protocol):
    """Drives a lock, and sends each command now or never.

    Once open, each method returns within a second. On any fault it raises OSError with a message
    that names the fix; the process then ends, and its successor starts by locking.
    """

    settings: ClassVar[type[Settings]]  # the driver's keys in [door]
    has_inputs: ClassVar[bool] = False
    takes_cards: ClassVar[bool] = False  # a panel, which is handed a card number and decides itself
    is_controller: ClassVar[bool] = False  # it relocks by itself, and `lock` does nothing
    is_chatty: ClassVar[bool] = False  # its protocol needs `poll` every few tens of milliseconds
    transit_s: ClassVar[float] = 0  # how long an unlock may be under way

    def __init__(self, settings: Any, context: RelayContext) -> None: ...

    def objection(self, card: str | None) -> str | None:
        """Returns why it cannot open for someone with this card, or with none; None if it can."""
        return None

    def unlock(self, seconds: float, card: str | None) -> None:
        """Releases the lock, and sets the relay's own timer if any. `lock` is called regardless."""

    def lock(self) -> None: ...

    def poll(self) -> Polled:
        """Returns the relay's news, or raises OSError if it has gone. It is called often."""

    def has_reader(self) -> bool:
        return False

    def show(self, prompt: Prompt) -> None:
        """Shows a prompt, if the device has a light or a buzzer."""
        return

    def close(self) -> None:
        return


def tenths(seconds: float) -> int:
    """Returns the tenths for a relay's timer, rounded up and never 0, which can mean for ever."""
    return max(math.ceil(round(10 * seconds, 6)), 1)
