"""Locks the door after the service has ended, even if its door process was killed with it.

systemd runs this module as ExecStopPost. By then edged.toml may say something else and the
credentials are gone, so the daemon leaves what it ran with in the unit's runtime folder, which is
in memory, is for its owner only, and is removed afterwards.
"""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

from edged.config.load import RELAYS, load_driver
from edged.config.model import Config, config_of, job_for
from edged.daemon.workers.door_host import open_relay
from edged.records.errors import OperatorError
from edged.settings import CREDENTIALS
from edged.store.files import KEY_FILE, write_secret

# Not systemd's own RUNTIME_DIRECTORY, which a gate might inherit from some other service.
FOLDER = "EDGED_SAFE_STATE"
_JOB_FILE = "door.json"


def remember_door(config: Config) -> None:
    """Leaves the config and credentials in the runtime folder, if systemd has given one."""
    if FOLDER not in os.environ:
        return
    folder, job = Path(os.environ[FOLDER]), json.dumps(job_for(config))
    if credentials := os.environ.get(CREDENTIALS):
        for file in Path(credentials).iterdir():
            if not file.name.endswith(KEY_FILE):  # No door needs the database.
                write_secret(folder / file.name, file.read_bytes())
        job = job.replace(credentials, str(folder))
    write_secret(folder / _JOB_FILE, job.encode())


def lock_remembered_door(folder: Path) -> None:
    if (job := folder / _JOB_FILE).exists():
        os.environ[CREDENTIALS] = str(folder)
        lock_door(config_of(json.loads(job.read_text())))


def lock_door(config: Config) -> None:
    """Switches the door's relay off from this process, if edged is what drives it."""
    door = config.door
    if door and not config.access.observe and not load_driver(RELAYS, door.driver).is_controller:
        with closing(open_relay(config)) as relay:
            relay.lock()


if __name__ == "__main__":
    try:
        lock_remembered_door(Path(os.environ[FOLDER]))
    except (OperatorError, OSError) as error:
        sys.exit(f"edged: the door could not be locked: {error}")
