"""The keys of [traits.foot_pressure]."""

from pydantic import Field

from edged.settings import Settings


class FootPressureSettings(Settings):
    # The distance between the mat's rows over that between its columns.
    """Holds the keys of [traits.foot_pressure]."""

    cell_aspect: float = Field(1.0, ge=0.25, le=4)
