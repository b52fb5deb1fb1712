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


def swing(door, now_s):
    door.sense({"contact": True}, now_s)
    door.sense({"contact": False}, now_s + 0.1)


def test_by_default_an_accept_made_during_a_turnstiles_pulse_gets_its_own():
    door = Door(DoorSettings(kind="turnstile"))
    grant(door, 0)
    grant(door, 0.01, seq=2)
    for tenths in range(1, 11):
        door.tick(tenths / 10)
    assert names(door) == ["unlocked", "unlocked"]


def test_a_turnstile_may_turn_well_after_its_pulse_but_only_once_for_each():
    door = make(kind="turnstile")
    for seq, now_s in [(1, 0), (2, 20), (3, 24)]:
        door.tick(now_s - 0.5)
        grant(door, now_s, seq)
    door.tick(27)
    for now_s in (30, 31, 32):
        swing(door, now_s)
    assert [each["decision_seq"] for each in door.events if each["event"] == "passed"] == [3, 2]
    assert names(door).count("door_forced") == 1


def test_a_door_that_bounces_off_its_frame_is_not_forced():
    door = make()
    grant(door, 1)
    door.sense({"contact": True}, 2)
    door.sense({"contact": False}, 6)
    swing(door, 6.2)
    assert names(door) == ["unlocked", "passed"]
    swing(door, 8)
    assert "door_forced" in names(door)


def test_a_grant_during_a_hold_counts_for_a_passage_soon_after_and_not_for_a_later_one():
    door = make()
    door.set_mode(Mode.HOLD_OPEN, 0, 0)
    grant(door, 1, seq=1)
    swing(door, 2)
    grant(door, 3, seq=2)
    door.set_mode(Mode.NORMAL, 99, 99)
    swing(door, 99.5)
    assert [each["decision_seq"] for each in door.events if each["event"] == "passed"] == [1]


def test_a_rotation_ends_the_release_even_if_someone_before_walked_away():
    door = make(kind="turnstile")
    grant(door, 0, seq=1)
    door.tick(3)
    grant(door, 5, seq=2)
    swing(door, 6)
    assert door.released_until_s is None


def test_a_slow_relay_shortens_a_grants_life_and_never_the_gap_between_pulses():
    door = Door(DoorSettings(kind="turnstile", unlock_seconds=0.1), transit_s=0.5)
    door.grant(Grant(0, {}), now_s=0.6)
    grant(door, 1)
    door.tick(1.11)
    door.relay_is_off(1.4)
    grant(door, 1.41)
    assert names(door) == ["unlock_failed", "unlocked"]
    door.tick(1.61)
    assert names(door)[2:] == ["unlocked"]
