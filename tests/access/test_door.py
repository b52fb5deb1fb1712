import math

import pytest

from edged.access.door import Door, Grant, Mode
from edged.access.settings import DoorSettings

QUIET = {"contact": False, "exit": False, "fire": False}


def make(**keys):
    door = Door(DoorSettings(unlock_seconds=3, held_open_seconds=10, **keys))
    door.sense(QUIET, 0)
    return door


def grant(door, now_s, seq=1):
    door.grant(Grant(now_s, {"decision_seq": seq}), now_s)


def names(door):
    return [event["event"] for event in door.events]


def test_a_grant_holds_the_door_for_its_time():
    door = make()
    grant(door, 10)
    door.tick(12.9)
    assert door.released_until_s == 13
    door.tick(13)
    assert door.released_until_s is None


@pytest.mark.parametrize("made_s", [8.9, 11, math.nan])
def test_a_grant_that_is_not_in_date_is_refused(made_s):
    door = make()
    door.grant(Grant(made_s, {}), now_s=10)
    assert (door.released_until_s, names(door)) == (None, ["unlock_failed"])


def test_passing_is_its_own_fact_and_locks_the_door_behind():
    door = make()
    grant(door, 10, seq=7)
    door.sense({"contact": True}, 11)
    assert door.events[1] == {"event": "passed", "decision_seq": 7}
    assert door.released_until_s is None


def test_a_door_opened_without_a_release_is_forced_and_later_held():
    door = make()
    door.sense({"contact": True}, 5)
    door.tick(15)
    door.sense({"contact": False}, 16)
    assert names(door) == ["door_forced", "door_held", "door_forced_cleared", "door_held_cleared"]


def test_a_door_found_open_at_start_up_is_not_called_forced():
    door = Door(DoorSettings(held_open_seconds=10))
    door.sense({"contact": True}, 0)
    door.tick(10)
    assert names(door) == ["door_held"]


def test_a_stuck_exit_button_releases_nothing():
    door = Door(DoorSettings())
    door.sense({"exit": True}, 0)
    door.sense({"exit": True}, 1)
    assert door.released_until_s is None


def test_lockdown_ends_a_release_but_not_the_way_out():
    door = make()
    grant(door, 1)
    door.set_mode(Mode.LOCKDOWN, 2, 2)
    grant(door, 2.5)
    assert door.released_until_s is None
    door.sense({"exit": True}, 3)
    assert door.released_until_s == 6
    door.sense({"fire": True}, 7)
    assert door.released_until_s > 7
    door.sense({"fire": False}, 8)
    assert door.released_until_s is None


def test_a_turnstile_gets_one_pulse_for_each_accept():
    door = make(kind="turnstile")
    grant(door, 1, seq=1)
    grant(door, 1.1, seq=2)
    assert names(door) == ["unlocked"]
    door.sense({"contact": True}, 1.5)
    assert door.released_until_s is None
    door.sense({"contact": False}, 1.8)
    assert door.released_for.cause == {"decision_seq": 2}
    door.sense({"contact": True}, 2)
    door.sense({"contact": False}, 2.2)
    door.sense({"contact": True}, 2.4)
    assert names(door) == ["unlocked", "passed", "unlocked", "passed", "door_forced"]
