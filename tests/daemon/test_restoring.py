"""Backups and restores at a lone gate, as its operator runs them."""

import io
import os
import subprocess
import sys
import threading

from edged.config.load import load_config
from edged.daemon.gate.assembly import running_gate
from edged.daemon.service.threads import Threads
from edged.gallery import cache
from tests.rig import people
from tests.rig.waiting import eventually

PASSPHRASE = "a long enough passphrase\n"


def with_passphrase(gate, monkeypatch, *words):
    monkeypatch.setattr("sys.stdin", io.StringIO(PASSPHRASE))
    return gate.edged(*words)


def test_the_copy_of_a_killed_restore_is_gone_after_an_erasure_and_a_live_ones_stays(gate):
    def copies():
        return [*(gate.folder / "state").glob(".backup-*")]

    for person in ("ada", "bob"):
        assert gate.edged("person", "add", person).status == 0
    os.mkfifo(slow := gate.folder / "slow.backup")
    command = [sys.executable, "-m", "edged", "restore", slow, "--config", gate.config]
    gate.process = restoring = subprocess.Popen(command, stdin=subprocess.PIPE, text=True)
    (gate.folder / "log").touch()
    with restoring.stdin:
        restoring.stdin.write(PASSPHRASE)
    with slow.open("wb"):
        eventually(copies)
        assert gate.edged("erase", "ada").status == 0
        assert copies()
        restoring.kill()
        restoring.wait()
    assert gate.edged("erase", "bob").status == 0
    assert not copies()


def test_a_gate_decides_while_a_restore_refits_and_then_knows_the_backups_people(gate, monkeypatch):
    gate.enroll_residents()
    file = gate.folder / "gate.backup"
    assert with_passphrase(gate, monkeypatch, "backup", file).status == 0
    assert gate.edged("erase", "p2").status == 0
    for id_, seed in (("p0", 40), ("later", 41)):
        scans = [
            f"mmw_body={people.save(gate.folder / id_, seed, visit, 'mmw_body')}"
            for visit in (0, 1)
        ]
        assert gate.edged("enroll", id_, "--replace", *scans).status == 0
    refit_in_child, meanwhile, once = cache.refit_in_child, [], threading.Lock()

    def visited_first(*arguments):
        if once.acquire(blocking=False):
            meanwhile.append(gate.visit(1))
        return refit_in_child(*arguments)

    with running_gate(load_config(gate.config), Threads()):
        monkeypatch.setattr(cache, "refit_in_child", visited_first)
        assert with_passphrase(gate, monkeypatch, "restore", file, "--yes").status == 0
        assert [each["reason"] for each in meanwhile] == ["roster_unconfirmed"]
        assert gate.edged("confirm-roster").status == 0
        assert [gate.visit(seed)["person"] for seed in (0, 2, 40, 41)] == ["p0", None, None, None]
