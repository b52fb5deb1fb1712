"""Against a stand-in for the kernel's line request: no GPIO chip was at hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from edged.access.door import Door
from edged.access.settings import DoorSettings
from edged.relays.settings import WiringSettings
from edged.relays.wiring import Wiring
from sensors.reader import Prompt
from tests.rig import boards
from tests.rig.gpio import Chip

NAMES = ("contact", "exit", "fire")
ON_THE_BOARD = {name: {"input": n, "active_when": "closed"} for n, name in enumerate(NAMES)}


def door_after(name, readings, every_s=0.02):
    """One input's readings, between two spells of quiet."""
    wiring, door = Wiring(WiringSettings(inputs=ON_THE_BOARD)), Door(DoorSettings())
    for step, level in enumerate([0] * 20 + readings + [0] * 20):
        board = {n: bool(level) and each == name for n, each in enumerate(NAMES)}
        door.sense(wiring.levels(board, step * every_s), step * every_s)
    return [event["event"] for event in door.events]


@given(st.sampled_from(NAMES), st.lists(st.sampled_from([[0], [1, 0]])), st.floats(0.001, 2))
def test_single_wrong_readings_do_nothing_at_any_polling_rate(name, runs, every_s):
    assert door_after(name, [level for run in runs for level in run], every_s) == []


@pytest.mark.parametrize(("name", "readings"), [("exit", 3), ("fire", 12)])
def test_a_short_burst_opens_nothing(name, readings):
    assert door_after(name, [1] * readings) == []


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("exit", ["unlocked"]),
        ("contact", ["door_forced", "door_forced_cleared"]),
        ("fire", ["fire", "fire_cleared"]),
    ],
)
def test_a_bouncing_switch_counts_once(name, events):
    assert door_after(name, [1, 0, 1, 0, *[1] * 15, 0, *[1] * 15, 0, 1, 0, 1]) == events


def test_an_old_reading_does_not_become_steady_by_waiting():
    wiring = Wiring(WiringSettings(inputs=ON_THE_BOARD))
    assert wiring.levels({2: True}, 0) == wiring.levels({}, 5) == {}


def test_gpio_switches_and_lights(monkeypatch):
    chip = Chip(monkeypatch)
    inputs = {
        "contact": {"gpio": 0, "active_when": "open"},
        "exit": {"gpio": 27, "active_when": "closed"},
    }
    lights = {"ready": 5, "try_again": 6, "refused": 6}
    wiring = Wiring(WiringSettings(inputs=inputs, lights=lights))
    wiring.levels({}, 0)
    assert wiring.levels({}, 1) == {"contact": True, "exit": False}
    chip.grounded = {0, 27}
    wiring.levels({}, 2)
    assert wiring.levels({}, 3) == {"contact": False, "exit": True}

    for prompt, lit in [(Prompt.READY, [5]), (Prompt.ACCEPTED, []), (Prompt.TRY_AGAIN, [6])]:
        wiring.show(prompt)
        assert [line for line in (5, 6) if chip.is_high(line)] == lit
    wiring.close()
    assert (chip.is_high(6), chip.held) == (False, set())


@pytest.mark.parametrize("active_low", [True, False])
def test_a_gpio_relay_starts_off_and_is_left_off(plug, active_low):
    board = plug(boards.Gpio)
    relay = board.open(active_low=active_low)
    relay.unlock(1, None)
    relay.close()
    assert [is_high != active_low for _, is_high in board.chip.driven] == [False, True, False]


def test_a_line_that_is_taken_or_missing_is_named(plug):
    board = plug(boards.Gpio)
    board.open()
    for line in (17, 99):
        with pytest.raises(OSError, match=rf"lines \[{line}\] of /dev/gpiochip0"):
            board.open(line=line)


def test_the_real_library_names_a_missing_chip(tmp_path):
    with pytest.raises(OSError, match="check gpio_chip"):
        Wiring(WiringSettings(gpio_chip=tmp_path / "gpiochip0", lights={"ready": 1}))


def test_two_inputs_cannot_share_a_wire():
    with pytest.raises(ValidationError, match="same line"):
        WiringSettings(inputs=dict.fromkeys(["contact", "exit"], ON_THE_BOARD["exit"]))
