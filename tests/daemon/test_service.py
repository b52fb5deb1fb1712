"""A gate run as systemd runs it. The test holds the notification socket."""

import logging
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from urllib.request import urlopen

import pytest

from edged.daemon.service import systemd
from edged.daemon.service.systemd import fields, start_logging
from tests.rig.broker import free_port
from tests.rig.gate import START_PATIENCE_S
from tests.rig.waiting import eventually, freeze

# The daemon, but its decision loop hangs while a file exists.
STALLABLE = """
import pathlib, sys, time
from edged.cli.main import main
from edged.daemon.gate.entrance import Entrance

def on_tick(self, stall=pathlib.Path(sys.argv.pop(1))):
    while stall.exists():
        time.sleep(0.05)

Entrance.on_tick = on_tick
main()
"""


@pytest.fixture
def told(monkeypatch):
    """Every state that is sent to systemd."""
    pytest.importorskip("systemd.daemon", reason="the systemd extra is not installed")
    states, done = [], threading.Event()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind("")
        listener.settimeout(0.1)
        monkeypatch.setenv("NOTIFY_SOCKET", "@" + listener.getsockname()[1:].decode())

        def listen():
            while not done.is_set():
                with suppress(TimeoutError):
                    states.extend(listener.recv(4096).decode().splitlines())

        thread = threading.Thread(target=listen)
        thread.start()
        yield states
        done.set()
        thread.join()


def is_fed_again(told):
    feeds = told.count("WATCHDOG=1")
    return eventually(lambda: told.count("WATCHDOG=1") >= feeds + 2)


def test_it_is_ready_when_it_can_decide_and_fed_only_while_alive(gate, told, monkeypatch):
    monkeypatch.setenv("WATCHDOG_USEC", "1000000")
    stall = gate.folder / "stall"
    gate.enroll_residents()
    with (gate.folder / "log").open("w") as log:
        command = [sys.executable, "-c", STALLABLE, stall, "run", "--config", gate.config]
        gate.process = subprocess.Popen(command, stderr=log)
    eventually(lambda: "READY=1" in told, START_PATIENCE_S)
    assert "is ready" in gate.log
    assert told[0].startswith("EXTEND_TIMEOUT_USEC=")
    assert gate.visit(0)["decision"] == "accept"

    stall.touch()
    eventually(lambda: re.search("no sign of life from: .*decider", gate.log))
    time.sleep(1)
    feeds = told.count("WATCHDOG=1")
    time.sleep(1)
    assert told.count("WATCHDOG=1") == feeds
    stall.unlink()
    assert is_fed_again(told)

    logged = len(gate.log)
    os.kill(*gate.children("door_host"), signal.SIGSTOP)
    eventually(lambda: "no sign of life from: door" in gate.log[logged:])
    eventually(lambda: gate.events("door_restored"))

    gate.relay.unplug()
    eventually(lambda: len(gate.events("door_lost")) == 2)
    assert is_fed_again(told)

    assert gate.stop() == 0
    eventually(lambda: told[-1] == "STOPPING=1")


@pytest.mark.parametrize("is_busy", [True, False])
def test_only_a_start_that_works_is_given_more_time(told, monkeypatch, is_busy):
    monkeypatch.setattr(systemd, "EXTEND_EVERY_S", 0.02)
    monkeypatch.setattr(time, "process_time", time.monotonic if is_busy else lambda: 0)
    with systemd.extended_while_busy():
        eventually(lambda: len(told) >= (3 if is_busy else 1))
        time.sleep(0.2)
    assert (len(told) > 1) == is_busy


def test_a_reload_takes_a_good_config_and_keeps_the_old_one_otherwise(gate):
    def reload(**settings):
        logged = len(gate.log)
        gate.configure(**settings)
        return reloaded(logged)

    def reloaded(logged):
        gate.process.send_signal(signal.SIGHUP)
        outcomes = ("was refused", "was reloaded")
        eventually(lambda: any(each in gate.log[logged:] for each in outcomes))
        return gate.log[logged:]

    def edit(old, new):
        gate.configure()
        gate.config.write_text(gate.config.read_text().replace(old, new))
        return reloaded(len(gate.log))

    gate.enroll_residents()
    gate.start()
    assert "unlock_second" in reload(door="unlock_second = 1")
    assert "best" in reload(extra='[traits.mmw_body]\nmethod = "best"')
    assert "password" in reload(mqtt='username = "u"\npassword_file = "absent"')
    assert "absent.crt" in reload(extra='[console]\ncert_file = "absent.crt"\nkey_file = "k"')
    assert "needs a restart" in edit('"state"', '"elsewhere"')
    assert gate.statuses == ["online"]

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in reload(extra=f"[metrics]\nport = {taken.getsockname()[1]}")
        eventually(lambda: gate.log.count("is ready") == 2)
        console = f'[console]\nlisten = "127.0.0.1:{taken.getsockname()[1]}"'
        assert "old one stays: console: cannot listen" in reload(extra=console)
    eventually(lambda: gate.log.count("is ready") == 3)
    assert "old one stays: door:" in edit('port = "relay"', 'port = "misspelt"')
    eventually(lambda: gate.log.count("is ready") == 5)
    assert gate.visit(0)["threshold"] == 3
    eventually(lambda: gate.relay.unlocks == 1)

    port = free_port()
    stricter = f"[recognition]\nstranger_admit_rate = 0.0001\n[metrics]\nport = {port}"
    assert "was reloaded" in reload(extra=stricter)
    assert "was reloaded" in reload(extra=stricter)
    assert gate.visit(1)["threshold"] == 4
    assert b"edged_decisions_total" in urlopen(f"http://127.0.0.1:{port}/metrics").read()
    assert len(gate.children("door_host")) == len(gate.children("sensor_host")) == 1


def test_the_door_is_locked_after_every_process_was_killed(gate, tmp_path, monkeypatch):
    runtime = tmp_path / "run"
    runtime.mkdir()
    monkeypatch.setenv("EDGED_SAFE_STATE", str(runtime))
    gate.configure(traits=(), unlock_seconds=60)
    gate.start()
    assert gate.edged("unlock").status == 0
    eventually(lambda: gate.relay.is_on)
    freeze(gate.process.pid)
    os.kill(*gate.children("door_host"), signal.SIGKILL)
    gate.stop(signal.SIGKILL)
    gate.config.write_text("half edited")
    assert gate.relay.is_on

    stop_post = [sys.executable, "-m", "edged.daemon.safe_state"]
    subprocess.run(stop_post, check=True)
    eventually(lambda: not gate.relay.is_on)

    gate.relay.unplug()
    failed = subprocess.run(stop_post, capture_output=True, text=True)
    assert failed.returncode == 1
    assert failed.stderr.startswith("edged: the door could not be locked")


def test_the_journal_gets_fields(monkeypatch):
    journal = pytest.importorskip("systemd.journal", reason="the systemd extra is not installed")
    sent = []
    monkeypatch.setattr(journal, "sendv", lambda *lines: sent.extend(lines))
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setenv("JOURNAL_STREAM", f"{os.fstat(2).st_dev}:{os.fstat(2).st_ino}")
    start_logging("north")
    logging.getLogger("edged.daemon").warning("forced", extra=fields(event="door_forced"))
    assert {"MESSAGE=forced", "PRIORITY=4", "EDGED_GATE=north", "EDGED_EVENT=door_forced"} <= {
        *sent
    }
