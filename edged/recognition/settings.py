"""Defines the [recognition] table of the config."""

import math
from typing import Literal

from pydantic import Field

from edged.settings import Settings

FusionRule = Literal["default", "min-max-sum", "min-max-max", "dswt"]


class RecognitionSettings(Settings):
    stranger_admit_rate: float = Field(default=0.001, gt=0, le=0.1)
    fusion: FusionRule = "default"

    @property
    def threshold(self) -> float:
        return -math.log10(self.stranger_admit_rate)
