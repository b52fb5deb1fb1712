"""The [lane] table."""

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
    """[lane.sensors.NAME]: how one streaming sensor is read."""

    # The capture zone of a depth camera or body tracker, along the floor. Right is positive.
    distance_m: Span = (0.4, 4.0)
    across_m: Span = (-0.75, 0.75)
    pose_model: ConfigPath | None = None
    # The capture zone of a camera, as shares of the picture from its top left corner.
    columns: ShareSpan = (0, 1)
    rows: ShareSpan = (0, 1)
    # Wide, because small radiometric cameras are only good to about 5 °C.
    skin_celsius: Span = (26, 42)
    stall_seconds: float = Field(default=2, ge=1, le=30)


class LaneSettings(Settings):
    # How far apart in time two sensors may capture one person.
    visit_seconds: float = Field(default=2, gt=0, le=30)
    # From a visit's first usable sample to its reject, at most.
    decide_seconds: float = Field(default=5, ge=1, le=30)
    # Comparisons with the gallery in one visit. They share the stranger rate between them.
    looks: int = Field(default=3, ge=1, le=10)
    sensors: dict[str, ViewSettings] = Field(default_factory=dict)

    def view(self, sensor: str) -> ViewSettings:
        return self.sensors.get(sensor, ViewSettings())
