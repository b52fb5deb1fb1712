"""What other systems get from a real gate."""

import json
from pathlib import Path
from urllib.request import urlopen

import pytest
from jinja2 import StrictUndefined, Template
from jsonschema import Draft202012Validator
from prometheus_client.parser import text_string_to_metric_families

from edged.integrations.messages import BY_TOPIC
from edged.integrations.schemas import file_name, write_schemas
from tests.rig import people
from tests.rig.broker import Mosquitto, Subscriber, free_port
from tests.rig.gate import Gate
from tests.rig.waiting import eventually

SCHEMAS = Path(__file__).parents[2] / "docs/schemas"
DISCOVERY = "homeassistant/device/edged/north/config"


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A gate that has accepted, rejected, obeyed and refused, and has then lost its relay."""
    folder = tmp_path_factory.mktemp("busy")
    with Mosquitto(folder / "broker") as broker, Gate(folder / "gate", broker) as gate:
        gate.metrics_port = free_port()
        gate.configure(extra=f"[home_assistant]\n[metrics]\nport = {gate.metrics_port}")
        gate.enroll_residents()
        gate.start()
        assert gate.visit(7)["person"] == "p7"
        gate.visit(people.STRANGER)
        gate.decide(lambda: (gate.folder / "mmw_body/torn.png").write_text("no picture"))
        assert gate.edged("unlock").status == 0
        gate.subscriber.client.publish("edged/north/door/command", "{}")
        eventually(lambda: gate.events("command_refused"))
        gate.relay.unplug()
        eventually(lambda: gate.events("door_lost") and gate.messages("health")[-1]["faults"])
        eventually(lambda: gate.messages("door/state")[-1]["state"] == "unknown")
        yield gate


def test_the_committed_schemas_are_current(tmp_path):
    write_schemas(tmp_path)
    made, kept = ({p.name: p.read_text() for p in each.iterdir()} for each in (tmp_path, SCHEMAS))
    assert made == kept, "run: python -m edged.integrations.schemas docs/schemas"


@pytest.mark.parametrize("topic", BY_TOPIC)
def test_real_messages_fit_their_schema_and_have_no_undescribed_key(busy, topic):
    schema = json.loads((SCHEMAS / file_name(topic)).read_text())
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator({"additionalProperties": False} | schema)
    messages = list(filter(None, busy.messages(topic)))
    assert messages
    for message in messages:
        validator.validate(message)
        assert not validator.is_valid(message | {"gate": None})


def test_metrics_count_what_happened_and_name_nobody(busy):
    text = urlopen(f"http://127.0.0.1:{busy.metrics_port}/metrics").read().decode()
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["edged_decisions_total", "accept", "match"] == 1
    assert values["edged_decisions_total", "reject", "unusable_sample"] == 1
    assert values["edged_decisions_total", "reject", "revoked"] == 0
    assert values["edged_decision_latency_seconds_count",] == 3
    assert values["edged_events_total", "unlocked"] == 2
    assert values["edged_sensor_up", "mmw_body"] == values["edged_fault", "door"] == 1
    assert ("edged_door_unlocked",) not in values
    assert "p7" not in text


def test_a_late_home_assistant_finds_the_gate_and_can_read_its_messages(busy):
    late = Subscriber(busy.broker, DISCOVERY, "late")
    [config] = eventually(lambda: late.messages(DISCOVERY))
    late.close()

    def shown(key, topic="state_topic", template="value_template"):
        entity = config["components"][key]
        render = Template(entity[template], undefined=StrictUndefined).render
        return [render(value_json=each) for each in busy.subscriber.messages(entity[topic])]

    assert busy.subscriber.texts(config["availability_topic"]) == ["online"]
    assert config["components"].keys() == {"decision", "fault", "sensor_mmw_body", "lock", "mode"}
    assert shown("decision") == ["accept", "reject", "reject"]
    assert set(shown("lock")) == {"OFF", "ON", "None"}
    assert (shown("fault")[0], shown("fault")[-1]) == ("OFF", "ON")
    assert (shown("sensor_mmw_body")[-1], shown("mode")[-1]) == ("ON", "normal")
    attributes = shown("decision", "json_attributes_topic", "json_attributes_template")[0]
    assert json.loads(attributes)["reason"] == "match"
    assert "p7" not in attributes
