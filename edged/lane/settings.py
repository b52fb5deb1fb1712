"""Defines the [lane] table of a config."""

from typing import Annotated

from pydantic import AfterValidator, Field

from edged.settings import ConfigPath, Settings


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("must be [low, high]")
    return span


Span = Annotated[tuple[float, float], AfterValidator(_rising)]
Share = Annotated[float, Field(ge=0, le=1)]
ShareSpan = Annotated[tuple[Share, Share], AfterValidator(_rising)]


class ViewSettings(Settings):
    """Says how one streaming sensor is read, as the table [lane.sensors.NAME]."""

    # A depth camera's or body tracker's capture zone lies along the floor. Right is positive.
    distance_m: Span = (0.4, 4.0)
    across_m: Span = (-0.75, 0.75)
    pose_model: ConfigPath | None = None
    # A camera's capture zone is in shares of the picture from its top left corner.
    columns: ShareSpan = (0, 1)
    rows: ShareSpan = (0, 1)
    # It is wide, because small radiometric cameras are only good to about 5 °C.
    skin_celsius: Span = (26, 42)
    stall_seconds: float = Field(default=2, ge=1, le=30)


class LaneSettings(Settings):
    # Two sensors may capture one person this far apart in time.
    visit_seconds: float = Field(default=2, gt=0, le=30)
    # A visit is rejected at most this long after its first usable sample.
    decide_seconds: float = Field(default=5, ge=1, le=30)
    # A visit is compared with the gallery this often. The looks share the stranger rate.
    looks: int = Field(default=3, ge=1, le=10)
    sensors: dict[str, ViewSettings] = Field(default_factory=dict)

    def view(self, sensor: str) -> ViewSettings:
        return self.sensors.get(sensor, ViewSettings())
