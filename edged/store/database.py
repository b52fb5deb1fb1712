"""One encrypted SQLite database, on disk before any write is acknowledged."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlcipher3

from edged.records.errors import StoreFailed
from edged.store.key import KEY_FILE, store_key
from edged.store.schema import MIGRATIONS

DATABASE_FILE = "edged.db"


class Database:
    """Safe to share between threads. The caller holds the state folder's lock."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / DATABASE_FILE
        self._lock = threading.RLock()
        with store_key(self._path) as (key, is_new), self._guarded():
            self._connect(key)
            self._migrate(is_new)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One inside another joins it."""
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._guarded():
            rows: list[Any] = self._connection.execute(sql, parameters).fetchall()
            return rows

    def get(self, name: str, default: Any = None) -> Any:
        rows = self.run("SELECT value FROM meta WHERE name = ?", [name])
        return rows[0][0] if rows else default

    def put(self, name: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])

    def scrub(self) -> bool:
        """Empties the write-ahead log, which may still hold deleted pages. A backup prevents it."""
        [(is_busy, _, _)] = self.run("PRAGMA wal_checkpoint(TRUNCATE)")
        return not is_busy

    def reopened(self) -> "Database":
        """A second connection, which sees one moment of the store for as long as it reads."""
        return Database(self._path.parent)

    def close(self) -> None:
        with self._guarded():
            self._connection.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            # SQLCipher reports some damaged pages as a lack of memory.
            except (sqlcipher3.Error, MemoryError) as error:
                raise StoreFailed(f"{self._path}: {error or 'damaged'}") from error

    def _connect(self, key: bytes) -> None:
        self._connection = sqlcipher3.connect(
            os.fspath(self._path), isolation_level=None, check_same_thread=False
        )
        self._connection.execute("PRAGMA cipher_log_level = NONE")
        self._connection.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
        try:
            self._connection.execute("SELECT count(*) FROM sqlite_master")
        except sqlcipher3.DatabaseError as error:
            raise StoreFailed(f"{self._path} is damaged, or {KEY_FILE} is not its key") from error
        for pragma in (
            "journal_mode = WAL",
            "synchronous = FULL",
            "secure_delete = ON",
            "foreign_keys = ON",
            "temp_store = MEMORY",
        ):
            self._connection.execute(f"PRAGMA {pragma}")

    def _migrate(self, is_new: bool) -> None:
        [(version,)] = self.run("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise StoreFailed(f"{self._path} is in format {version}, from a newer edged")
        if version == 0 and not is_new:
            raise StoreFailed(f"{self._path} has been emptied; restore it from a backup")
        for reached, step in enumerate(MIGRATIONS[version:], start=version + 1):
            self._connection.executescript(f"BEGIN; {step} PRAGMA user_version={reached}; COMMIT;")
