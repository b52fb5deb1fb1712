"""State folders of simulated people, one for each format. None of them may ever be rewritten."""

import shutil
from pathlib import Path

import pytest

from edged.store.schema import MIGRATIONS
from tests.rig import people
from tests.rig.commands import edged


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_stored_gate_opens_whole_and_still_recognises(tmp_path, version):
    shutil.copytree(Path(__file__).with_name(f"format_{version}"), tmp_path / "state")
    (tmp_path / "edged.toml").write_text('[gate]\nid = "main"')

    def run(*words):
        return edged(*words, "--json", "--config", tmp_path / "edged.toml").json()

    def identify(seed):
        return run("identify", f"foot_pressure={people.save(tmp_path, seed, 3, 'foot_pressure')}")

    first, second, third = run("people")
    assert (first["person"], first["samples"]) == ("sim01", {"foot_pressure": 3})
    assert (second["name"], second["groups"]) == ("Simulated two", ["days"])
    assert (second["cards"], third["revoked"]) == (["12:345"], True)
    assert run("group", "list")[0]["hours"] == ["mon,tue,wed,thu,fri 08:00-18:00"]
    assert run("holidays") == ["2027-12-25"]
    assert run("events", "--verify").items() >= {("entries", 7), ("fault", None)}
    assert (identify(0)["decision"], identify(0)["person"]) == ("accept", "sim01")
    assert identify(2)["reason"] == "revoked"
    assert identify(3)["person"] is None
