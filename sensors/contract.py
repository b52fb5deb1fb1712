"""What every sensor driver promises. Each runs in a process of its own, and may hang or crash."""

from typing import ClassVar, Protocol

from sensors.frame import Frame
from sensors.recording import Medium
from sensors.settings import Settings


class Sensor(Protocol):
    settings: ClassVar[type[Settings]]  # the driver's keys in [sensors.NAME]

    def __init__(self, settings: Settings, medium: Medium) -> None:
        """Opens the device, or raises SensorLost or OSError."""

    def read(self, timeout_s: float) -> Frame | None:
        """The next frame, or None if none came in time. Raises SensorLost or OSError."""

    def close(self) -> None: ...
