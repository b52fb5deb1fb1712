"""Describes a gate to Home Assistant, as sensors on the topics that it publishes anyway.

Nothing has a command topic, since Home Assistant cannot sign a command, and nothing shows a
person, since `erase` cannot reach Home Assistant's history.
"""

import re
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

from edged.integrations.settings import HomeAssistantSettings
from edged.records.message import gate_topic

Entity = dict[str, str]

_SHOWN_OF_A_DECISION = ("reason", "fused_score", "threshold", "time")
# Each row has an alarm, its name, its device class, and the input that it needs.
_ALARMS = (
    ("door_forced", "Door forced", "tamper", "contact"),
    ("door_held", "Door held open", "problem", "contact"),
    ("fire", "Fire input", "safety", "fire"),
)


def discovery_topic(settings: HomeAssistantSettings, gate: str) -> str:
    """Returns the topic, in which the gate is a level that a broker's access list can name."""
    return f"{settings.prefix}/device/edged/{_slug(gate)}/config"


def discovery(
    gate: str, sensors: Collection[str], door_inputs: Collection[str] | None
) -> dict[str, Any]:
    """Returns a gate's discovery message. `door_inputs` is None for a gate without a door."""
    entities = _decision_entities() | _health_entities(sensors)
    if door_inputs is not None:
        entities |= _door_entities(door_inputs)
    for key, entity in entities.items():
        entity["unique_id"] = f"edged.{gate}.{key}"
        for topic in entity.keys() & {"state_topic", "json_attributes_topic"}:
            entity[topic] = gate_topic(gate, entity[topic])
    software = {"sw_version": version("edged")}
    return {
        "device": {"identifiers": [f"edged.{gate}"], "name": f"Gate {gate}", **software},
        "origin": {"name": "edged", **software},
        "availability_topic": gate_topic(gate, "status"),
        "components": entities,
    }


def _decision_entities() -> dict[str, Entity]:
    shown = ", ".join(f"'{key}': value_json.{key}" for key in _SHOWN_OF_A_DECISION)
    attributes = {
        "json_attributes_topic": "decision",
        "json_attributes_template": "{{ {" + shown + "} | tojson }}",
    }
    return {"decision": _text("Last decision", "decision", "decision") | attributes}


def _health_entities(sensors: Collection[str]) -> dict[str, Entity]:
    entities = {"fault": _binary("Fault", "problem", "health", "value_json.faults")}
    for name in sensors:
        is_up = f"value_json.sensors.get({name!a}) == 'up'"
        entities[f"sensor_{_slug(name)}"] = _binary(name, "connectivity", "health", is_up)
    return {key: entity | {"entity_category": "diagnostic"} for key, entity in entities.items()}


def _door_entities(inputs: Collection[str]) -> dict[str, Entity]:
    def door(name: str, kind: str, is_on: str, is_known: str = "") -> Entity:
        return _binary(name, kind, "door/state", is_on, is_known or "value_json.state != 'unknown'")

    entities = {
        "lock": door("Lock", "lock", "value_json.state == 'unlocked'"),
        "mode": _text("Mode", "door/state", "mode"),
    }
    if "contact" in inputs:
        entities["door"] = door("Door", "door", "value_json.open", "value_json.open is not none")
    for alarm, name, kind, needed in _ALARMS:
        if needed in inputs:
            entities[alarm] = door(name, kind, f"'{alarm}' in value_json.alarms")
    return entities


def _text(name: str, topic: str, key: str) -> Entity:
    template = f"{{{{ value_json.{key} }}}}"
    return {"platform": "sensor", "name": name, "state_topic": topic, "value_template": template}


def _binary(name: str, kind: str, topic: str, is_on: str, is_known: str = "") -> Entity:
    state = f"'ON' if {is_on} else 'OFF'"
    # To Home Assistant, "None" means unknown.
    state = f"({state}) if {is_known} else 'None'" if is_known else state
    return {
        "platform": "binary_sensor",
        "name": name,
        "device_class": kind,
        "state_topic": topic,
        "value_template": f"{{{{ {state} }}}}",
    }


def _slug(name: str) -> str:
    """Returns the name in the ASCII letters, digits, dashes and underscores that an id may hold."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda found: f"_{ord(found[0]):x}_", name)
