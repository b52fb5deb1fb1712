"""Names the MQTT topics. docs/mqtt.md describes each."""

FLEET_DOWN, FLEET_UP = "fleet/down", "fleet/up"


def gate_topic(gate: str, topic: str) -> str:
    return f"edged/{gate}/{topic}"


def parse_gate_id(typed: str) -> str:
    """Raises ValueError for an id that would not stay one level of a topic."""
    if not 0 < len(typed) <= 64 or not all(c.isalnum() or c in "-_." for c in typed):
        raise ValueError("a gate's id is 1 to 64 letters, digits, dots, dashes or underscores")
    return typed
