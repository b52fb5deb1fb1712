from pathlib import Path

import pytest

from edged.config.load import load_config
from edged.records.errors import BadInput
from edged.traits.catalog import Catalog

EXAMPLES = sorted((Path(__file__).parents[2] / "config").glob("*.toml"))
CONFIG = """
[gate]
id = "north"
[mqtt]
port = 1883
[sensors.scanner]
driver = "folder"
trait = "mmw_body"
path = "inbox"
[door]
driver = "lcus"
port = "/dev/ttyUSB0"
unlock_seconds = 3
"""


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_each_example_loads(path):
    config = load_config(path)
    assert Catalog(config.traits).methods(set(config.traits)) or not config.traits


def test_a_file_from_notepad_loads_and_its_paths_start_beside_it(tmp_path):
    (tmp_path / "edged.toml").write_text(CONFIG, encoding="utf-8-sig", newline="\r\n")
    assert load_config(tmp_path / "edged.toml").gate.state_dir == tmp_path / "state"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("unlock_seconds", "unlock_second", "did you mean 'unlock_seconds'"),
        ("port = 1883", "prot = 1883", "unknown key mqtt.prot; did you mean 'port'"),
        ("[mqtt]", "[mqt]", "did you mean 'mqtt'"),
        ("path =", "paht =", "sensors.scanner: unknown key paht; did you mean 'path'"),
        ("trait =", "triat =", "did you mean 'trait'"),
        ('"folder"', '"foldr"', "did you mean 'folder'"),
        ('"mmw_body"', '"mmw-body"', "did you mean 'mmw_body'"),
        ('"north"', '"north/#"', "gate.id"),
        ('"inbox"', '"state"', "needs a folder of its own"),
        ('"inbox"', '""', "needs a folder of its own"),
        ('"inbox"', '".."\ndelete_decided = true', "needs a folder of its own, since"),
        ("= 3", "= nan", "door.unlock_seconds"),
        ("= 3", "= 3,5", "line 13"),
    ],
)
def test_a_mistake_is_named(tmp_path, right, wrong, message):
    (tmp_path / "edged.toml").write_text(CONFIG.replace(right, wrong))
    with pytest.raises(BadInput, match=message):
        load_config(tmp_path / "edged.toml")


@pytest.mark.parametrize(("host", "tls"), [("127.0.0.1", False), ("broker.example", True)])
def test_tls_is_on_unless_the_broker_is_on_loopback(tmp_path, host, tls):
    (tmp_path / "edged.toml").write_text(CONFIG.replace("[mqtt]", f'[mqtt]\nhost = "{host}"'))
    assert load_config(tmp_path / "edged.toml").mqtt.uses_tls is tls
