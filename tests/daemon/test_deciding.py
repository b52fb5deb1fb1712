import shutil
import signal

import pytest

from tests.rig import people
from tests.rig.people import STRANGER
from tests.rig.relay import OFF
from tests.rig.waiting import eventually


@pytest.mark.parametrize(
    ("trait", "pattern", "enrolled"),
    [
        ("mmw_body", "mmw-synthetic/p{:02}/passive_*.png", slice(3, 6)),
        ("skeleton", "kgbd-skeleton/Person{:03}/?.txt.gz", slice(1, 4)),
    ],
)
def test_a_recorded_resident_pulses_the_relay_once_and_a_stranger_does_not(
    gate, recordings, trait, pattern, enrolled
):
    gate.configure([trait])
    folders = [sorted(recordings.glob(pattern.format(n))) for n in range(1, 60)]
    *residents, stranger = [files for files in folders if len(files) >= enrolled.stop][:21]
    for at, files in enumerate(residents):
        folder = gate.folder / "people" / f"p{at}" / trait
        folder.mkdir(parents=True)
        for file in files[enrolled]:
            shutil.copy(file, folder)
    assert gate.edged("enroll", "--from", gate.folder / "people").status == 0
    gate.start()

    refused = gate.decide(lambda: shutil.copy(stranger[0], gate.folder / trait / "a"))
    accepted = gate.decide(lambda: shutil.copy(residents[0][0], gate.folder / trait / "b"))

    assert (refused["decision"], refused["person"]) == ("reject", None)
    assert (accepted["decision"], accepted["person"]) == ("accept", "p0")
    eventually(lambda: gate.relay.unlocks and not gate.relay.is_on)
    assert (gate.relay.commands[0][1], gate.relay.unlocks) == (OFF, 1)


def test_roster_changes_reach_a_running_gate(gate):
    gate.start()
    assert gate.visit(0)["reason"] == "insufficient_evidence"

    gate.enroll_residents()
    accepted = gate.visit(0)
    assert accepted["person"] == "p0"
    assert accepted["fused_score"] >= accepted["threshold"] == 3
    assert list(accepted) == [
        *("schema", "gate", "epoch", "seq", "time", "decision", "reason", "person"),
        *("fused_score", "threshold", "scores", "missing", "latency_ms"),
    ]

    assert gate.edged("revoke", "p0").status == 0
    gate.edged("enroll", "p0", f"mmw_body={people.save(gate.folder, 0, 4)}")
    revoked = gate.visit(0)
    assert (revoked["decision"], revoked["reason"], revoked["person"]) == (
        "reject",
        "revoked",
        "p0",
    )

    assert gate.edged("erase", "p0").status == 0
    erased = gate.visit(0)
    assert (erased["decision"], erased["person"]) == ("reject", None)
    assert [each["seq"] for each in gate.decisions] == [1, 2, 3, 4]
    assert gate.relay.unlocks == 1


def test_bad_files_are_rejected_with_their_cause_and_the_gate_carries_on(gate):
    gate.enroll_residents()
    gate.start()
    whole = people.save(gate.folder, 1).read_bytes()
    face = people.save(gate.folder, 1, trait="thermal_face").read_bytes()
    for name, content in [("empty", b""), ("damaged", whole[:2000]), ("", face)]:
        decision = gate.decide(lambda: (gate.folder / "mmw_body/x.png").write_bytes(content))  # noqa: B023
        assert (decision["decision"], decision["reason"]) == ("reject", "unusable_sample")
        assert name in decision["problems"]["mmw_body"]
    assert gate.relay.unlocks == 0
    assert gate.visit(1)["decision"] == "accept"


def test_several_sensors_make_one_decision(gate):
    traits = ("mmw_body", "thermal_face")
    gate.configure(traits)
    gate.enroll_residents(traits)
    gate.start()

    both = gate.visit(2, traits)
    assert (both["person"], set(both["scores"]), both["missing"]) == ("p2", set(traits), {})
    assert gate.visit(STRANGER, traits)["person"] is None

    # From one sensor alone: a face that overtook the second body would complete the first visit.
    bodies = [(seed, people.PROBE, "mmw_body") for seed in (3, 4)]
    crowd = gate.decide(lambda: gate.drop_together(*bodies))
    assert (crowd["reason"], crowd["person"]) == ("multiple_people", None)
    assert gate.visit(5)["missing"] == {"thermal_face": "no_sample"}
    assert len(gate.decisions) == 4


def test_what_arrived_while_the_gate_was_down_is_never_decided(gate):
    gate.enroll_residents()
    gate.start()
    gate.visit(0)
    gate.stop(signal.SIGKILL)
    gate.drop(1)
    gate.start()
    gate.visit(2)
    assert {(each["seq"], each["person"]) for each in gate.decisions} == {(1, "p0"), (2, "p2")}


def test_a_second_daemon_is_refused(gate):
    gate.start()
    first = gate.process
    gate.launch()
    assert gate.process.wait(60) == 2
    gate.process = first
    assert "already running" in gate.log
    assert gate.statuses == ["online"]
