"""Writes the store's key and other secrets durably, and files that must die with the process."""

import fcntl
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from edged.records.errors import StoreFailed

SNAPSHOTS = "snapshots"  # the doctor's, in the state folder
_TEMPORARY = ".backup-"
KEY_FILE = "store.key"
_KEY_BYTES = 32
_NEW = ".new"


def write_secret(path: Path, content: bytes) -> None:
    """Writes a file that only its owner can read, and that is either whole or absent."""
    draft = path.with_name(f".{path.name}.draft")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.rename(path)
    sync_folder(path.parent)


def write_secrets(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in files.items():
        write_secret(folder / name, content)


def sync_folder(folder: Path) -> None:
    with _opened(folder) as descriptor:
        os.fsync(descriptor)


@contextmanager
def temporary_backup(state_dir: Path) -> Iterator[Path]:
    """Yields a name for a backup on its way through the state folder.

    SQLite needs a name, so a killed process leaves the file. A lock on the folder, which dies
    with the process, tells a file that is in use from one that was left.
    """
    delete_left_backups(state_dir)
    path = state_dir / f"{_TEMPORARY}{secrets.token_hex(4)}"
    with _opened(state_dir) as folder:
        fcntl.flock(folder, fcntl.LOCK_SH)
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)


def delete_left_backups(state_dir: Path) -> None:
    with suppress(OSError), _opened(state_dir) as folder:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for path in state_dir.glob(f"{_TEMPORARY}*"):
            path.unlink(missing_ok=True)


def delete_snapshots(state_dir: Path) -> None:
    shutil.rmtree(state_dir / SNAPSHOTS, ignore_errors=True)


@contextmanager
def transient_file(name: str, folder: str | None = None) -> Iterator[Path]:
    """Yields a path with this name whose content goes with the process, however that ends."""
    with tempfile.TemporaryFile(dir=folder) as file, tempfile.TemporaryDirectory() as links:
        (path := Path(links, name)).symlink_to(f"/proc/self/fd/{file.fileno()}")
        yield path


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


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
