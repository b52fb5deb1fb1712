"""The tables of edged.toml."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from edged.lane.settings import LaneSettings
from edged.mqtt.settings import MqttSettings
from edged.recognition.settings import RecognitionSettings
from edged.records.errors import BadInput
from edged.records.spelling import parse_trait
from edged.records.trait import Trait
from edged.traits.settings import TraitChoice
from sensors.settings import ConfigPath, Settings


def _trait(typed: Any) -> Trait:
    try:
        return parse_trait(str(typed))
    except BadInput as error:
        raise ValueError(str(error)) from None


TraitName = Annotated[Trait, BeforeValidator(_trait)]


class GateSettings(Settings):
    id: str
    state_dir: ConfigPath = Field(default=Path("state"), validate_default=True)

    @field_validator("id")
    @classmethod
    def _fits_in_a_topic(cls, id_: str) -> str:
        if not 0 < len(id_) <= 64 or not all(c.isalnum() or c in "-_." for c in id_):
            raise ValueError("use 1 to 64 letters, digits, dots, dashes or underscores")
        return id_


class DriverTable(Settings):
    """Its other keys are the driver's own, and are checked against the driver's settings."""

    model_config = ConfigDict(extra="allow")

    driver: str

    @property
    def driver_keys(self) -> dict[str, Any]:
        return self.model_extra or {}


class SensorTable(DriverTable):
    trait: TraitName


class DoorTable(DriverTable):
    unlock_seconds: float = Field(default=3, ge=0.1, le=60)


class Config(Settings):
    gate: GateSettings
    mqtt: MqttSettings = MqttSettings()
    sensors: dict[str, SensorTable] = Field(default_factory=dict)
    door: DoorTable | None = None
    lane: LaneSettings = LaneSettings()
    recognition: RecognitionSettings = RecognitionSettings()
    traits: dict[TraitName, TraitChoice] = Field(default_factory=dict)
    _folder: Path = PrivateAttr()

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> Self:
        self._folder = (info.context or {}).get("folder", Path())
        return self

    @property
    def folder(self) -> Path:
        """What relative paths start from."""
        return self._folder
