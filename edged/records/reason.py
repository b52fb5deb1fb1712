"""Names the reasons why a visit ends as it does. docs/mqtt.md explains each."""

from enum import StrEnum


class Reason(StrEnum):
    MATCH = "match"

    # Recognition
    NO_MATCH = "no_match"
    AMBIGUOUS = "ambiguous"
    CONFLICT = "conflict"
    INSUFFICIENT_EVIDENCE = "insufficient_evidence"
    UNUSABLE_SAMPLE = "unusable_sample"
    MULTIPLE_PEOPLE = "multiple_people"
    NOT_LIVE = "not_live"

    # Cards and PINs
    UNKNOWN_CARD = "unknown_card"
    WRONG_PIN = "wrong_pin"
    CARD_REQUIRED = "card_required"
    INCOMPLETE = "incomplete"
    SLOW_DOWN = "slow_down"

    # Rules
    REVOKED = "revoked"
    LOCKDOWN = "lockdown"
    ROSTER_UNCONFIRMED = "roster_unconfirmed"
    NOT_YET_VALID = "not_yet_valid"
    EXPIRED = "expired"
    NO_ACCESS = "no_access"
    OUTSIDE_SCHEDULE = "outside_schedule"
    CLOCK_UNTRUSTED = "clock_untrusted"
    PASSBACK = "passback"

    # The gate itself
    TOO_LATE = "too_late"
    INTERNAL_ERROR = "internal_error"


class Absence(StrEnum):
    """Names the reasons why a trait gives no evidence."""

    SENSOR_DOWN = "sensor_down"
    NO_SAMPLE = "no_sample"
    UNUSABLE = "unusable"
    NOT_ENROLLED = "not_enrolled"
