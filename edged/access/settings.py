"""Defines the [access] table, and the keys of [door] that say how the door behaves."""

from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator, model_validator

from edged.records.person import Factors
from edged.settings import Settings

Direction = Literal["in", "out"]

# An accept made during a pulse waits for its end and for a gap, and expires after a second.
TURNSTILE_PULSE_S = 0.5


class DoorSettings(Settings):
    kind: Literal["door", "turnstile"] = "door"
    unlock_seconds: float = Field(default=3, ge=0.1, le=60)
    held_open_seconds: float = Field(default=30, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _a_turnstiles_pulse_is_short(cls, keys: Any) -> Any:
        is_turnstile = isinstance(keys, dict) and keys.get("kind") == "turnstile"
        return {"unlock_seconds": TURNSTILE_PULSE_S, **keys} if is_turnstile else keys


class PassbackSettings(Settings):
    zone: str = Field(min_length=1)
    direction: Direction
    stale_hours: float = Field(default=12, gt=0, le=24 * 365)


class AccessSettings(Settings):
    factors: Factors = Factors.BIOMETRIC
    pin_fallback: bool = False  # card plus PIN after a biometric reject
    claim_seconds: float = Field(default=10, gt=0, le=60)  # from a card to what must follow it
    observe: bool = False
    time_zone: ZoneInfo | None = None  # by default the controller's own
    trust_clock: bool = False  # for a clock that is kept right in a way that edged cannot see
    passback: PassbackSettings | None = None

    @field_validator("factors")
    @classmethod
    def _not_by_pin_alone(cls, factors: Factors) -> Factors:
        if factors is Factors.PIN:
            raise ValueError("a PIN alone is for single visitors: use `edged person set --factors`")
        return factors
