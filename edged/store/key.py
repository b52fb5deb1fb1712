"""Makes and reads the key that the database is encrypted with."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edged.records.errors import StoreFailed
from edged.store.files import sync_folder, write_secret

KEY_FILE = "store.key"
_KEY_BYTES = 32
_NEW = ".new"


def is_new_store(database: Path, key_file: Path) -> bool:
    """Returns whether the store is still to be laid out, and refuses one that has lost a file."""
    is_new = not key_file.exists()
    if not (is_new or database.exists()):
        raise StoreFailed(f"{database} is missing; restore it, or remove {KEY_FILE} as well")
    if is_new and database.exists() and not key_file.with_suffix(_NEW).exists():
        places = "keys/ beside the config or in the state folder"
        raise StoreFailed(f"{KEY_FILE} is missing: {database} needs it, in {places}")
    return is_new


@contextmanager
def store_key(database: Path, key_file: Path) -> Iterator[tuple[bytes, bool]]:
    """Yields the key and whether the database is new, in which case the block must lay it out.

    A new key takes its real name last, so a first start that was cut short can be told from a
    store that has lost its key or its database.
    """
    new_key_file = key_file.with_suffix(_NEW)
    is_new = is_new_store(database, key_file)
    if not database.exists():
        write_secret(new_key_file, secrets.token_bytes(_KEY_BYTES))
        database.touch(mode=0o600)
    yield (new_key_file if is_new else key_file).read_bytes(), is_new
    if is_new:
        new_key_file.rename(key_file)
        sync_folder(database.parent)
