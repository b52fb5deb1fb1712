import json
import shutil

import pytest

from edged.config.load import load_config
from edged.config.model import config_of
from edged.control.client import call
from edged.control.door_command import command_key
from edged.daemon.safe_state import remember_door
from edged.operations.backup import back_up, restore
from edged.operations.gates import init_hub, rotate_keys
from tests.rig.commands import edged

CONFIG = '[gate]\nid = "north"\n[mqtt]\nusername = "north"\npassword_file = "keys/mqtt"\n'


def test_a_key_comes_from_systemd_if_it_hands_one_over(tmp_path, monkeypatch):
    (tmp_path / "edged.toml").write_text(CONFIG)
    credentials = tmp_path / "credentials"
    credentials.mkdir()
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(credentials))
    assert load_config(tmp_path).mqtt.password_file == tmp_path / "keys/mqtt"
    (credentials / "keys_mqtt").write_text("secret")
    assert load_config(tmp_path).mqtt.password_file == credentials / "keys_mqtt"


def test_the_keys_for_locking_outlast_the_credentials(tmp_path, monkeypatch):
    (tmp_path / "edged.toml").write_text(CONFIG)
    for variable, name in (("CREDENTIALS_DIRECTORY", "credentials"), ("EDGED_SAFE_STATE", "run")):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(variable, str(tmp_path / name))
    (tmp_path / "credentials/keys_mqtt").write_text("secret")
    (tmp_path / "credentials/keys_store.key").write_text("more secret")
    remember_door(load_config(tmp_path))
    assert {file.name for file in (tmp_path / "run").iterdir()} == {"keys_mqtt", "door.json"}
    shutil.rmtree(tmp_path / "credentials")

    kept = config_of(json.loads((tmp_path / "run/door.json").read_text())).mqtt.password_file
    assert (kept.read_text(), kept.stat().st_mode & 0o777) == ("secret", 0o600)


def install(folder, monkeypatch=None):
    """Moves the keys as the installer does, and with `monkeypatch` hands them over as systemd."""
    (keys := folder / ("credentials" if monkeypatch else "keys")).mkdir()
    for key in (folder / "state").glob("*.key"):
        key.rename(keys / f"{'keys_' * bool(monkeypatch)}{key.name}")
    if monkeypatch:
        monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(keys))
    return keys


def new_gate(folder):
    edged("init", folder)
    edged("person", "add", "ada", "--config", folder)
    return load_config(folder)


@pytest.mark.parametrize("is_service", [True, False])
def test_an_installed_state_folder_holds_no_key_and_never_starts_anew(
    tmp_path, monkeypatch, is_service
):
    public = command_key(config := new_gate(tmp_path)).public
    keys = install(tmp_path, monkeypatch if is_service else None)
    assert "ada" in edged("people", "--config", tmp_path).out
    assert command_key(config).public == public

    [store_key] = keys.glob("*store.key")
    store_key.rename(tmp_path / "aside")
    assert "store.key is missing" in edged("people", "--config", tmp_path).err
    (tmp_path / "aside").rename(store_key)
    (tmp_path / "state/edged.db").unlink()
    assert "edged.db is missing" in edged("people", "--config", tmp_path).err
    assert not [*(tmp_path / "state").glob("*.key")]


def test_an_installed_hub_is_restored_on_another_and_rotates_its_key(tmp_path, monkeypatch):
    old = load_config(init_hub(tmp_path / "old", "127.0.0.1:1883", None))
    new = load_config(init_hub(tmp_path / "new", "127.0.0.1:1883", None))
    install(old.folder, monkeypatch)
    assert call(old, rotate_keys) == 2
    call(old, back_up, "backup", "a long passphrase")

    install(new.folder, monkeypatch)
    shutil.copy(old.gate.state_dir / "backup", new.gate.state_dir)
    call(new, restore, "backup", "a long passphrase")
    assert call(new, rotate_keys) == 3
