import shutil

import pytest

from tests.rig.broker import Subscriber
from tests.rig.people import STRANGER
from tests.rig.waiting import eventually


def journalled(gate):
    return [each for each in gate.edged("events", "--json").json() if "decision" in each]


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_decisions_made_while_the_broker_is_away_arrive_afterwards_in_order(gate, protocol):
    gate.configure(mqtt=f'protocol = "{protocol}"')
    gate.enroll_residents()
    gate.start()
    gate.visit(0)
    gate.broker.stop()
    for count, seed in enumerate([1, STRANGER, 2], start=2):
        gate.drop(seed)
        eventually(lambda: len(journalled(gate)) == count)  # noqa: B023
    eventually(lambda: gate.relay.unlocks == 3)
    gate.broker.start()

    eventually(lambda: len(gate.decisions) == 4)
    assert gate.decisions == journalled(gate)
    assert [each["person"] for each in journalled(gate)] == ["p0", "p1", None, "p2"]
    assert gate.relay.unlocks == 3


def test_a_decision_that_the_broker_refused_is_sent_again(gate):
    access = gate.broker.folder / "acl"
    access.write_text("topic read edged/#\ntopic edged/north/status\n")
    gate.broker.stop()
    gate.broker.configure(f"allow_anonymous true\nacl_file {access}")
    gate.broker.start()
    gate.start()
    gate.drop(0)
    eventually(lambda: "refuses" in gate.log)

    gate.broker.stop()
    access.write_text("topic edged/#\n")
    gate.broker.start()
    assert eventually(lambda: gate.decisions)[0]["seq"] == 1


def test_status_and_health_are_retained_and_follow_the_sensors(gate):
    gate.start()
    eventually(lambda: gate.messages("health"))
    latecomer = Subscriber(gate.broker, name="latecomer")
    assert eventually(lambda: latecomer.texts("edged/north/status")) == ["online"]
    health = eventually(lambda: latecomer.messages("edged/north/health"))[0]
    assert health["sensors"] == {"mmw_body": "up"}
    latecomer.close()

    shutil.rmtree(gate.folder / "mmw_body")
    assert eventually(lambda: gate.events("sensor_lost"))[0]["sensor"] == "mmw_body"
    eventually(lambda: gate.events("sensor_restored"))
    assert gate.visit(0)["decision"] == "reject"
