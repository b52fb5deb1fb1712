import json
import re

from jinja2 import StrictUndefined, Template

from edged.integrations.home_assistant import discovery, discovery_topic
from edged.integrations.settings import HomeAssistantSettings


def states(entities, topic, message):
    return {
        key: Template(entity["value_template"], undefined=StrictUndefined).render(
            value_json=message
        )
        for key, entity in entities.items()
        if entity["state_topic"].endswith(topic)
    }


def test_alarms_show_and_are_unknown_without_the_relay():
    entities = discovery("north", [], ["contact", "fire"])["components"]
    forced = {"state": "locked", "mode": "lockdown", "open": True, "alarms": ["door_forced"]}
    assert states(entities, "door/state", forced) == {
        "lock": "OFF",
        "mode": "lockdown",
        "door": "ON",
        "door_forced": "ON",
        "door_held": "OFF",
        "fire": "OFF",
    }
    lost = forced | {"state": "unknown", "open": None, "alarms": []}
    assert set(states(entities, "door/state", lost).values()) == {"None", "lockdown"}


def test_nothing_can_be_commanded():
    assert "command" not in json.dumps(discovery("north", ["camera"], ["contact", "fire"]))


def test_any_name_gives_a_valid_id_and_a_working_template():
    topic = discovery_topic(HomeAssistantSettings(), "tür.1")
    assert re.fullmatch(r"homeassistant/device/edged/[\w-]+/config", topic, re.ASCII)
    sensors = {"it's }} high": "up", "tür": "down", "tör": "up"}
    entities = discovery("north", sensors, None)["components"]
    assert all(re.fullmatch(r"[\w-]+", key, re.ASCII) for key in entities)
    shown = states(entities, "health", {"sensors": sensors, "faults": {}})
    assert list(shown.values()) == ["OFF", "ON", "OFF", "ON"]
