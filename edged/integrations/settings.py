"""Defines the [metrics] and [home_assistant] tables. Each is off until its table is present."""

from pydantic import Field

from edged.settings import Settings


class MetricsSettings(Settings):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=9760, ge=1, le=65535)


class HomeAssistantSettings(Settings):
    prefix: str = Field(default="homeassistant", pattern=r"^[\w-]+(/[\w-]+)*$")
