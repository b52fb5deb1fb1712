"""Declares the keys of [traits.depth_face]."""

from pydantic import Field

from edged.settings import Settings


class DepthFaceSettings(Settings):
    # For frames that do not state theirs. Unset, the head's size tells the usual cameras apart.
    focal_px: float | None = Field(default=None, ge=100, le=5000)
    # People farther away than this are not in the lane.
    range_mm: float = Field(default=3000, ge=500, le=10_000)
