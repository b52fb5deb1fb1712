from types import SimpleNamespace

import pytest

from edged.console import pace


def test_pages_take_turns_but_a_door_command_does_not(monkeypatch):
    waits_s = []
    monkeypatch.setattr(pace, "time", SimpleNamespace(monotonic=lambda: 5, sleep=waits_s.append))
    app = pace.paced(lambda environ, start_response: [environ["PATH_INFO"]])
    for path in ("/", "/login", "/door", "/people"):
        assert app({"PATH_INFO": path}, None) == [path]
    assert waits_s == pytest.approx([turn / pace.PAGES_A_SECOND for turn in range(3)])
