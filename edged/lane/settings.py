"""The [lane] table."""

from pydantic import Field

from sensors.settings import Settings


class LaneSettings(Settings):
    # Samples captured within this time of a visit's first one belong to that visit.
    visit_seconds: float = Field(default=2, gt=0, le=30)
