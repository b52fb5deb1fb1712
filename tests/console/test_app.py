from types import SimpleNamespace

import pytest

from edged.console import app as server


def test_pages_take_turns_but_a_door_command_does_not(monkeypatch):
    waits_s = []
    monkeypatch.setattr(server, "time", SimpleNamespace(monotonic=lambda: 5, sleep=waits_s.append))
    app = server.paced(lambda environ, start_response: [environ["PATH_INFO"]])
    for path in ("/", "/login", "/door", "/people"):
        assert app({"PATH_INFO": path}, None) == [path]
    assert waits_s == pytest.approx([turn / server.PAGES_A_SECOND for turn in range(3)])
