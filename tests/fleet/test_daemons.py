"""A real hub, a real gate and a real Mosquitto, driven by the commands that an owner types."""

import json

import pytest

from tests.rig import people
from tests.rig.fleet import HubProcess
from tests.rig.waiting import eventually


@pytest.fixture
def hub(tmp_path, broker):
    with HubProcess(tmp_path / "hub", broker) as made:
        yield made


def is_current(hub, gate):
    health = gate.messages("health")[-1:]
    version = hub.edged("hub", "status", "--json").json()["roster_version"]
    return health and health[0]["roster_current"] and health[0]["roster_version"] == version


def test_someone_enrolled_at_the_hub_enters_until_they_are_revoked(tmp_path, hub, gate):
    hub.adopt(gate, "heartbeat_seconds = 1\nmax_roster_age_hours = 0.002\n")
    residents = people.save_residents(tmp_path / "people")
    assert hub.edged("enroll", "--from", residents, "--group", "everywhere").status == 0
    assert "Not yet confirmed by: north" in hub.edged("revoke", "p1").out
    hub.start()
    gate.start()
    eventually(lambda: is_current(hub, gate))
    assert gate.visit(0)["person"] == "p0"
    eventually(lambda: gate.relay.unlocks == 1)
    assert gate.visit(1)["reason"] == "revoked"
    assert gate.edged("revoke", "p0").refused("from the hub")

    samples = [f"mmw_body={people.save(tmp_path / 'new', 20, visit)}" for visit in range(3)]
    details = ["--group", "everywhere", "--name", "Ada Lovelace", "--force"]
    assert hub.edged("enroll", "p20", *samples, *details).status == 0
    hub.edged("revoke", "p0")
    hub.edged("erase", "p2")
    hub.edged("hub", "rotate-keys")
    eventually(lambda: is_current(hub, gate))
    probe = people.save(tmp_path / "new", 20)
    at_hub = hub.edged("identify", f"mmw_body={probe}").json()
    print(at_hub, gate.visit(20))
    assert gate.visit(0)["reason"] == "revoked"
    assert gate.visit(2)["person"] is None
    assert "Every gate has confirmed" in eventually(lambda: hub.confirmed("revoke", "p0"))

    assert eventually(lambda: hub.edged("unlock", "--gate", "north").status == 0)
    eventually(lambda: hub.edged("lockdown").status == 0)
    assert gate.visit(3)["reason"] == "lockdown"
    eventually(lambda: gate.messages("door/state")[-1]["mode"] == "lockdown")
    eventually(lambda: hub.edged("normal").status == 0)

    hub.stop()
    gate.subscriber.client.publish("edged/north/fleet/down", json.dumps({"people": ["me"]}))
    assert eventually(lambda: gate.events("update_refused"))[0]["reason"] == "malformed"
    eventually(lambda: gate.events("hub_lost"))
    assert gate.visit(3)["decision"] == "accept"
    hub.start()
    eventually(lambda: gate.events("hub_restored"))

    def collected():
        return [each for each in hub.edged("events", "--json").json() if "decision" in each]

    eventually(lambda: collected() == gate.decisions)
    assert hub.edged("events", "--verify").status == 0
    assert not any(b"Lovelace" in each.payload for each in gate.subscriber.heard)
