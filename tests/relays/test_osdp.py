import threading
import time

import pytest
from osdp import LibFlag, commands
from pydantic import ValidationError

from edged.relays.osdp import OsdpRelaySettings
from edged.relays.panel import Panel, PanelSettings
from edged.store.files import write_secret
from sensors.osdp.settings import read_key
from sensors.reader import Prompt
from tests.rig import boards, osdp
from tests.rig.waiting import eventually


def test_inputs_and_cards_share_the_line_and_nothing_runs_behind_the_driver(plug):
    board = plug(boards.Osdp)
    threads = set(threading.enumerate())
    relay = board.open(inputs=[0, 2], reader_address=0)
    assert set(threading.enumerate()) <= threads
    board.peripheral.inputs[:] = [0, 3, 1, 0]
    assert eventually(lambda: relay.poll().inputs) == {0: False, 2: True, 3: False}
    board.peripheral.present()
    assert eventually(lambda: relay.poll().credentials)[0].card == osdp.CARD


def test_the_door_goes_on_without_its_reader_and_takes_it_back(plug, monkeypatch):
    board = plug(boards.Osdp)
    reader = board.add_reader(5)
    relay = board.open()
    eventually(lambda: relay.poll() and reader.colours)

    monkeypatch.setattr("sensors.osdp.peripheral.RETRY_S", 2)
    board.cable.drops[1].is_cut = True
    reader.present()
    assert "address 5" in eventually(lambda: relay.poll().reader_fault)
    relay.show(Prompt.ACCEPTED)
    relay.unlock(1, None)
    assert board.unlocks == 1

    board.cable.drops[1].is_cut = False
    cards = []
    eventually(lambda: cards.extend(relay.poll().credentials) or len(reader.colours) > 1)
    assert (cards, relay.poll().reader_fault) == ([], None)
    assert "Green" not in reader.colours
    reader.present()
    assert eventually(lambda: relay.poll().credentials)[0].card == osdp.CARD


@pytest.mark.parametrize(
    ("keys", "cause"), [({"output": 2}, "no output 2"), ({"inputs": [4]}, "no input 4")]
)
def test_what_the_device_lacks_is_named(plug, keys, cause):
    with pytest.raises(OSError, match=cause):
        plug(boards.Osdp).open(**keys)


@pytest.mark.parametrize("keys", [{}, {"reader_key_file": "door.key"}])
def test_a_reader_outside_never_holds_the_key_of_the_output_inside(keys):
    with pytest.raises(ValidationError, match="of its own"):
        OsdpRelaySettings(port="bus", key_file="door.key", reader_address=1, **keys)


def test_a_card_whose_answer_was_lost_is_not_repeated_when_the_panel_asks_again(plug):
    board = plug(boards.Panel)
    relay = board.open()
    board.wire.is_cut_outwards = True
    with pytest.raises(OSError, match="did not take the card"):
        relay.unlock(1, osdp.CARD)
    board.wire.is_cut_outwards = False
    time.sleep(1.2)  # the panel repeats its poll
    with pytest.raises(OSError, match="did not take the card"):
        relay.poll()
    assert board.unlocks == 0


def test_a_panel_is_offered_only_cards_that_fit_and_cannot_change_the_key(plug):
    board = plug(boards.Panel)
    relay = board.open()
    assert relay.objection(osdp.CARD) is None
    assert "needs a card" in relay.objection(None)
    assert "26 bits" in relay.objection("256:1")

    outcomes = []
    board.panel.panel.set_command_completion_handler(lambda *ended: outcomes.append(ended[2].name))
    eventually(lambda: relay.poll() and board.panel.panel.is_online(0))
    assert board.panel.panel.submit_command(0, commands.Buzzer(on_count=1, rep_count=1))
    assert board.panel.panel.submit_command(0, commands.Keyset(data=osdp.KEY[::-1]))
    eventually(lambda: relay.poll() and len(outcomes) == 2)
    assert outcomes == ["Ok", "Failed"]


class PairingPanel(boards.Panel):
    flags = (LibFlag.InstallMode,)


def test_pairing_keeps_the_key_that_the_panel_gives(plug):
    board = plug(PairingPanel)
    settings = PanelSettings(port=board.wire.near, key_file=board.folder / "panel.key")
    Panel.pair(settings, write_secret)
    assert read_key(settings.key_file) == osdp.KEY
    with pytest.raises(OSError, match="exists"):
        Panel.pair(settings, write_secret)
