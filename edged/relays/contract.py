"""What every relay driver promises. It runs in the door process, which does nothing else."""

from typing import ClassVar, Protocol

from sensors.settings import Settings


class Relay(Protocol):
    """Every method returns quickly or raises OSError. A command goes out now or never."""

    settings: ClassVar[type[Settings]]  # the driver's keys in [door]

    def __init__(self, settings: Settings) -> None: ...

    def unlock(self, seconds: float) -> None:
        """A relay with a timer of its own sets it; `lock` is called on time regardless."""

    def lock(self) -> None: ...

    def check(self) -> None:
        """Raises if the relay has gone."""

    def close(self) -> None: ...
