import json
import shutil

from edged.config.load import load_config
from edged.daemon.hosting import config_of
from edged.daemon.safe_state import remember_door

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
    remember_door(load_config(tmp_path))
    shutil.rmtree(tmp_path / "credentials")

    kept = config_of(json.loads((tmp_path / "run/door.json").read_text())).mqtt.password_file
    assert (kept.read_text(), kept.stat().st_mode & 0o777) == ("secret", 0o600)
