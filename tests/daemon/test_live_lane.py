"""A real daemon behind MJPEG cameras on loopback."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tests.rig.mjpeg import MjpegCamera
from tests.rig.people import STRANGER
from tests.rig.scenes import blank, picture
from tests.rig.waiting import eventually, freeze

MMW = "mmw_body"
EMPTY_S = 1.5  # long enough for a passage to end


@pytest.fixture
def camera():
    with closing(MjpegCamera(blank(MMW), period_s=0.1)) as running:
        yield running


def table(camera):
    return f'[sensors.camera]\ndriver = "camera"\ntrait = "{MMW}"\nsource = "{camera.url}"\n'


def clear(camera):
    camera.show(blank(MMW))
    time.sleep(EMPTY_S)


def told(gate):
    return [each["person"] or each["reason"] for each in gate.decisions]


def test_a_resident_and_a_stranger_make_two_decisions_and_a_stall_makes_none(gate, camera):
    gate.configure([], extra=table(camera) + "[lane]\ndecide_seconds = 1")
    gate.enroll_residents()
    gate.start()
    clear(camera)
    for seed in (1, STRANGER):
        gate.decide(lambda: camera.show(picture(MMW, seed)))  # noqa: B023
        time.sleep(1)
        clear(camera)
    assert told(gate) == ["p1", "no_match"]

    camera.stall()
    eventually(lambda: gate.events("sensor_lost"))
    camera.show(blank(MMW))
    eventually(lambda: gate.events("sensor_restored"))
    clear(camera)
    gate.decide(lambda: camera.show(picture(MMW, 2)))
    clear(camera)
    gate.decide(lambda: camera.show(picture(MMW, 1)))
    assert told(gate) == ["p1", "no_match", "p2", "not_live"]
    assert gate.relay.unlocks == 2


def test_a_sensor_stopped_with_sigstop_costs_no_decision(gate, camera):
    gate.configure(["thermal_face"], extra=table(camera) + "[lane]\nvisit_seconds = 0.5")
    gate.enroll_residents((MMW, "thermal_face"))
    gate.start()
    (stream,) = gate.children("stream_sensor_host")
    (folder,) = set(gate.children("sensor_host")) - {stream}
    try:
        freeze(folder)
        by_camera = gate.decide(lambda: camera.show(picture(MMW, 1)))
        clear(camera)
        os.kill(folder, signal.SIGCONT)
        freeze(stream)
        by_folder = gate.visit(2, ["thermal_face"])
    finally:
        for pid in {stream, folder} & set(gate.children("sensor_host")):
            os.kill(pid, signal.SIGCONT)
    assert (by_camera["person"], list(by_camera["missing"])) == ("p1", ["thermal_face"])
    assert (by_folder["person"], list(by_folder["missing"])) == ("p2", [MMW])


def enrol_live(gate, camera, person, seed):
    """Plays the person, who does as the prompts say."""
    command = [sys.executable, "-m", "edged", "enroll", person, "--live", "--config", gate.config]
    said = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            said.append(line)
            if line.startswith(("Capture", "Test")):
                clear(camera)
                camera.show(picture(MMW, seed, len(said)))
    assert process.returncode == 0, said
    return "".join(said)


def test_a_desk_enrols_without_a_door_and_ends_with_a_test(gate, camera):
    gate.configure([], extra=table(camera))
    said = enrol_live(gate, camera, "ada", 0)
    assert said.count("kept") == 3
    assert "would decide: accept ada" in said
    assert [each["person"] for each in gate.edged("people", "--json").json()] == ["ada"]
    assert gate.relay.commands == []


def test_enrolling_at_a_running_gate_opens_nothing_and_decides_nothing(gate, camera):
    gate.configure([], extra=table(camera))
    gate.enroll_residents()
    gate.start()
    assert gate.edged("person", "set", "p1", "--card", 7, "--factors", "card+biometric").status == 0
    assert "would decide: reject p1  card_required" in enrol_live(gate, camera, "p1", 1)
    clear(camera)
    assert (gate.decisions, gate.relay.unlocks) == ([], 0)
    assert gate.decide(lambda: camera.show(picture(MMW, 2)))["person"] == "p2"


def test_live_enrolment_names_what_it_lacks(gate):
    assert gate.edged("enroll", "ada", "mmw_body=a.png", "--live").refused("one PERSON")
    gate.configure([])
    assert gate.edged("enroll", "ada", "--live").refused("needs a sensor")
    gate.configure(extra="[lane.sensors.kinekt]")
    assert gate.edged("enroll", "ada", "--live").refused("no [sensors.kinekt]")


def test_a_card_gives_a_new_attempt_and_never_a_second_unlock(gate, camera):
    master, slave = os.openpty()
    reader = f'[sensors.reader]\ndriver = "serial"\nport = "{os.ttyname(slave)}"\n'
    access = '[access]\nfactors = "card+biometric"\n'
    gate.configure([], extra=table(camera) + reader + access)
    gate.enroll_residents()
    assert gate.edged("person", "set", "p1", "--card", "4711").status == 0
    gate.start()
    try:
        assert gate.decide(lambda: camera.show(picture(MMW, 1)))["reason"] == "card_required"
        accepted = gate.decide(lambda: os.write(master, b"4711\r\n"))
        assert (accepted["decision"], accepted["card_holder"]) == ("accept", "p1")
        time.sleep(1)
        os.write(master, b"4711\r\n")
        time.sleep(1)
        clear(camera)
        assert gate.decide(lambda: camera.show(picture(MMW, 2)))["reason"] == "card_required"
        assert (len(gate.decisions), gate.relay.unlocks) == (3, 1)
    finally:
        os.close(master)
        os.close(slave)
