"""What people are called stays text wherever it goes, and secrets stay with their owner."""

import csv
import html
import io
import os
import re
import subprocess
import sys
import traceback
from contextlib import suppress
from unittest import mock
from urllib.parse import urlencode

import pytest

from edged.config.load import load_config
from edged.records.errors import BadInput
from edged.records.person import pin_digest
from tests.rig import people
from tests.rig.commands import edged
from tests.rig.console import PASSWORD, Client, serve_console, user
from tests.rig.waiting import eventually

NAMES = {
    "..": "../../escaped",
    "+#": "edged/+/#",
    "x');DROP TABLE people;--": "' OR 1=1 --",
    "%s %n {0} $(id) [red]": "{{ 7 * 7 }} %(x)s [/bold]",
    '"><marquee>': "</td><marquee onstart=alert(1)>",
    "@SUM(A1);+A2": '=HYPERLINK("x")',
    "Zoë 李": "\u202aNúñez\u202e",
}
PIN, CARD, CAMERA_PASSWORD = "90817263", "4455667788", "hunter22"


@pytest.fixture(autouse=True)
def _careless_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def typing(secret, *words):
    with mock.patch("sys.stdin", io.StringIO(secret + "\n")):
        return edged(*words)


def assert_private(*folders):
    found = [each for folder in folders for each in (folder, *folder.rglob("*"))]
    assert len(found) > len(folders)
    for each in found:
        with suppress(FileNotFoundError):  # a running gate replaces its files
            assert not each.stat().st_mode & 0o077, each


def test_awkward_ids_and_names_stay_text_and_the_log_keeps_no_secret(gate, tmp_path):
    gate.configure(extra="[home_assistant]")
    serve_console(gate.config)
    user(gate.config, "add", "olga", "--role", "operator")
    for seed, (id_, name) in enumerate(NAMES.items()):
        samples = [f"mmw_body={people.save(tmp_path, seed, visit)}" for visit in range(3)]
        assert gate.edged("enroll", id_, *samples, "--name", name).status == 0
    gate.start()
    rights = ["--card", CARD, "--pin", "--config", gate.config]
    assert typing(PIN, "person", "set", "..", *rights).status == 0
    for seed in range(len(NAMES)):
        gate.visit(seed)
    for id_ in NAMES:
        assert gate.edged("revoke", id_).status == 0
    eventually(lambda: "decision" in gate.log)

    names = {id_: name.strip("\u202a\u202e") for id_, name in NAMES.items()}
    assert {each["person"]: each["name"] for each in gate.edged("people", "--json").json()} == names
    recognised = {each["person"] for each in gate.decisions} - {None}
    assert recognised
    assert recognised <= NAMES.keys()

    heard = list(gate.subscriber.heard)
    assert all(re.fullmatch(r"edged/north(/[a-z_]+)+", each.topic) for each in heard)
    assert not any(b"onstart" in each.payload for each in heard)
    assert not {each.name for each in tmp_path.rglob("*")} & {"escaped", *NAMES}

    for shown in (gate.edged("people").out, gate.edged("events").out):
        assert shown.replace("\n", "").isprintable()
        assert all(id_ in shown for id_ in NAMES)

    client = Client(gate.config)
    client.log_in("olga")
    for path in ("/", "/people", "/events"):
        assert "<marquee" not in client.get(path).text
    for id_, name in names.items():
        page = client.get(f"/person?{urlencode({'id': id_})}").text
        assert "<marquee" not in page
        assert name in html.unescape(page)

    gate.edged("events", "--csv", table := tmp_path / "events.csv")
    for text in (table.read_text("utf-8"), client.post("/events/export").text):
        assert "SUM(A1)" in text
        for delimiter in ",;":
            cells = [c for row in csv.reader(text.splitlines(), delimiter=delimiter) for c in row]
            assert not [cell for cell in cells if re.match(r"[=+@]|-[^\d]", cell)]

    assert_private(state := gate.folder / "state")
    keys = [
        (state / "store.key").read_bytes().hex(),
        (state / "command.key").read_text().split("\n")[1],
    ]
    secrets = [PIN, pin_digest(PIN)[4:], CARD, PASSWORD, *keys]
    published = b"".join(each.payload for each in heard).decode()
    assert not [each for each in secrets if each in gate.log or each in published]
    assert not [each for each in [*NAMES, *names.values()] if len(each) > 2 and each in gate.log]


@pytest.mark.parametrize("typed", ["a\nb", "a\x1b[2J", "a\0", "../a", "a\\b", "=A1", "a" * 65, " "])
def test_an_id_that_is_more_than_a_word_is_refused_in_one_plain_line(tmp_path, typed):
    edged("init", tmp_path)
    ran = edged("person", "add", typed, "--config", tmp_path)
    assert ran.refused("person id")
    assert ran.err.strip().isprintable()


def test_a_name_is_printed_under_an_ascii_locale(tmp_path):
    edged("init", tmp_path)
    edged("person", "add", "Zoë", "--name", "李", "--config", tmp_path)
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    command = [sys.executable, "-m", "edged", "people", "--config", tmp_path]
    assert rb"Zo\xeb" in subprocess.check_output(command, env=os.environ | locale)


def test_a_fleets_keys_and_backup_are_their_owners_alone(tmp_path):
    hub, north, backup = tmp_path / "hub", tmp_path / "north", tmp_path / "backup"
    edged("hub", "init", hub, "--broker", "broker.example")
    edged("hub", "add-gate", "north", "--out", north, "--config", hub)
    assert typing("a long passphrase", "backup", backup, "--config", hub).status == 0
    assert_private(hub / "state", north / "keys")
    keys = [
        each for each in tmp_path.rglob("*") if each.is_file() and b"PRIVATE" in each.read_bytes()
    ]
    assert len(keys) >= 4
    assert [each for each in (*keys, backup) if each.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    "table",
    [
        f'[mqtt]\npassword = "{CAMERA_PASSWORD}"',
        f'[mqtt]\nport = "{CAMERA_PASSWORD}"',
        f'[mqtt]\nusername = "{CAMERA_PASSWORD}',
        f'[sensors.a]\ndriver = "camera"\ntrait = "gait"\nsource = "rtsp://me:{CAMERA_PASSWORD}#@a"',
        f'[sensors.a]\ndriver = "camera"\ntrait = "gait"\nsorce = "rtsp://me:{CAMERA_PASSWORD}@a"',
    ],
)
def test_a_mistake_in_a_config_never_quotes_a_password(tmp_path, table):
    (tmp_path / "edged.toml").write_text(f'[gate]\nid = "north"\n{table}\n')
    with pytest.raises(BadInput) as refused:
        load_config(tmp_path)
    assert CAMERA_PASSWORD not in "".join(traceback.format_exception(refused.value))


def test_a_refused_pin_is_not_quoted(tmp_path):
    edged("init", tmp_path)
    ran = typing(PIN + "x", "person", "add", "ada", "--pin", "--config", tmp_path)
    assert ran.refused("4 to 12 digits")
    assert PIN not in ran.err
