"""Declares the keys of [traits.retina], which all concern `vessel-points`."""

from typing import Literal

from pydantic import Field

from edged.settings import Settings

Similarity = Literal["min", "geometric-mean", "gamma"]


class RetinaSettings(Settings):
    similarity: Similarity = "gamma"
    gamma: float = Field(default=1.12, ge=1, le=2)
    least_points: int = Field(default=5, ge=3, le=100)  # any two points match any other two
