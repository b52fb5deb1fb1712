from contextlib import closing

from edged.relays import lcus
from tests.rig.relay import OFF, ON, PtyRelay
from tests.rig.waiting import eventually


def test_off_is_repeated_and_on_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(lcus, "REPEAT_OFF_S", 0)
    board = PtyRelay(tmp_path / "relay")
    with closing(lcus.LcusRelay(lcus.LcusSettings(port=board.link), None)) as relay:
        for step in (relay.lock, relay.poll, lambda: relay.unlock(1, None), relay.poll, relay.lock):
            step()
        eventually(lambda: len(board.commands) == 4)
    board.unplug()
    assert [command for _, command in board.commands] == [OFF, OFF, ON, OFF]
