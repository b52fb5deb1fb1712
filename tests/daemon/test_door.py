import os
import signal
import time

import pytest

from tests.rig.relay import OFF
from tests.rig.waiting import eventually, freeze


def unlock(gate, seconds):
    gate.configure(unlock_seconds=seconds)
    gate.enroll_residents()
    gate.start()
    assert gate.visit(0)["decision"] == "accept"
    eventually(lambda: gate.relay.unlocks)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_the_door_locks_when_the_daemon_ends(gate, how):
    unlock(gate, 60)
    assert gate.stop(how) in (0, -signal.SIGKILL)
    eventually(lambda: not gate.relay.is_on, 30)
    eventually(lambda: gate.statuses[-1] == "offline")


def test_the_door_relocks_while_the_daemon_is_frozen_and_a_stale_sample_opens_nothing(gate):
    unlock(gate, 1)
    freeze(gate.process.pid)
    gate.drop(1)
    eventually(lambda: not gate.relay.is_on)
    time.sleep(3.2)
    late = gate.decide(lambda: gate.process.send_signal(signal.SIGCONT))
    assert (late["decision"], late["reason"]) == ("reject", "too_late")
    assert gate.relay.unlocks == 1


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_failed_door_process_is_replaced_by_one_that_locks(gate, how):
    unlock(gate, 60)
    os.kill(*gate.children("door_host"), how)
    eventually(lambda: not gate.relay.is_on, 30)
    eventually(lambda: gate.events("door_restored"))


def test_an_accept_made_while_the_relay_is_unplugged_is_never_delivered(gate):
    unlock(gate, 60)
    gate.relay.unplug()
    eventually(lambda: gate.events("door_lost"))
    accepted = gate.visit(1)
    assert eventually(lambda: gate.events("unlock_failed"))[0]["decision_seq"] == accepted["seq"]

    gate.relay.plug()
    eventually(lambda: gate.events("door_restored") and gate.relay.commands[-1][1] == OFF)
    assert gate.relay.unlocks == 1


def hold_open(gate):
    gate.configure(traits=())
    gate.start()
    assert gate.edged("hold-open").status == 0
    eventually(lambda: gate.relay.is_on)


@pytest.mark.parametrize(
    ("fate", "how"), [(signal.SIGKILL, signal.SIGTERM), (signal.SIGSTOP, signal.SIGINT)]
)
def test_a_daemon_that_stops_locks_for_a_failed_door_process_however_often_it_is_told(
    gate, fate, how
):
    hold_open(gate)
    os.kill(*gate.children("door_host"), fate)

    def is_hurried_to_its_end():
        gate.process.send_signal(how)
        return gate.process.poll() is not None

    eventually(is_hurried_to_its_end, every_s=0.05)
    assert not gate.relay.is_on


def test_a_daemon_that_cannot_lock_the_door_as_it_stops_says_so_and_fails(gate):
    hold_open(gate)
    gate.relay.unplug()
    assert gate.stop() == 1
    assert gate.log.splitlines()[-1].startswith("edged: the door could not be locked")


def test_a_reload_that_removes_the_door_locks_it_though_its_process_is_frozen(gate):
    hold_open(gate)
    gate.config.write_text(gate.config.read_text().partition("[door]")[0])
    freeze(*gate.children("door_host"))
    gate.process.send_signal(signal.SIGHUP)
    eventually(lambda: "was reloaded" in gate.log)
    assert not gate.relay.is_on
    assert gate.stop() == 0
