"""Finds the files of the keys that edged makes for itself."""

import os
from pathlib import Path

from edged.config.model import Config
from edged.settings import CREDENTIALS, beside
from edged.signing.keys import COMMAND_KEY_FILE
from edged.store.files import KEY_FILE


def key_file(config: Config, made_at: Path) -> Path:
    """Returns where a key is now, which is where it was made or in keys/ beside the config.

    The installer moves keys to keys/, which the service cannot write. So a key that is still
    where it was made is the newer one: a restore has put it there.
    """
    moved = beside(config.folder, Path("keys", made_at.name))
    try:
        return moved if not made_at.exists() and moved.exists() else made_at
    except PermissionError:
        if CREDENTIALS in os.environ:  # All of keys/ was handed over, so it is not there.
            return made_at
        raise


def database_key_file(config: Config) -> Path:
    return key_file(config, config.gate.state_dir / KEY_FILE)


def command_key_file(config: Config) -> Path:
    return key_file(config, config.gate.state_dir / COMMAND_KEY_FILE)
