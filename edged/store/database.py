"""One encrypted SQLite database, on disk before any write is acknowledged."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlcipher3

from edged.records.errors import StoreFailed
from edged.store.key import KEY_FILE, store_key
from edged.store.reserve import Reserve
from edged.store.schema import MIGRATIONS, urgent

DATABASE_FILE = "edged.db"
_LOG_KEPT_BYTES = 8 * 2**20  # of the write-ahead log, after a large change has swollen it


class Database:
    """Safe to share between threads. Unless it only reads, the caller holds the folder's lock."""

    def __init__(self, state_dir: Path, key_file: Path | None = None, only_reads: bool = False):
        self.only_reads = only_reads
        self._key_file = key_file or state_dir / KEY_FILE
        self._path = state_dir / DATABASE_FILE
        self._lock = threading.RLock()
        self._reserve = Reserve(state_dir)
        self._is_in_transaction = False
        self._is_using_reserve = False
        try:
            self._open()
        except OSError as error:
            raise StoreFailed(f"{error.filename or state_dir}: {error.strerror}") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One inside another joins it."""
        with self._guarded():
            if self._is_in_transaction:
                yield
                return
            self._connection.execute("BEGIN" if self.only_reads else "BEGIN IMMEDIATE")
            self._is_in_transaction = True
            try:
                yield
                self.run("COMMIT")
            finally:
                self._is_in_transaction = False
                if self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")
                if self._is_using_reserve:
                    self.refill_reserve()

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._guarded():
            # SQLite rolls back by itself on a disk error; the rest must not be stored without it.
            if self._is_in_transaction and not self._connection.in_transaction:
                raise StoreFailed(f"{self._path}: an earlier part of this change failed")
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

    def refill_reserve(self) -> None:
        with self._lock:
            self._is_using_reserve = False
            self._reserve.refill()

    def reopened(self) -> "Database":
        """A second connection, which sees one moment of the store for as long as it reads."""
        return Database(self._path.parent, self._key_file)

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

    def _use_reserve(self) -> None:
        if not self._is_using_reserve:
            self._is_using_reserve = True
            self._reserve.release_if_needed()

    def _open(self) -> None:
        if self.only_reads:  # beside the owner, who has done all that follows
            with self._guarded():
                self._connect(self._key_file.read_bytes())
                self._migrate(is_new=False)
            return
        self._use_reserve()  # even reading needs room, for the index of the write-ahead log
        try:
            with store_key(self._path, self._key_file) as (key, is_new), self._guarded():
                self._connect(key)
                self._migrate(is_new)
        finally:
            self.refill_reserve()
        # A process that was killed may have left a commit unsynced; it must not be published so.
        with suppress(StoreFailed):
            self.run("PRAGMA wal_checkpoint(PASSIVE)")
        self._connection.create_function("use_reserve", 0, self._use_reserve)
        for trigger in urgent.TRIGGERS:
            self.run(trigger)

    def _connect(self, key: bytes) -> None:
        self._connection = sqlcipher3.connect(
            os.fspath(self._path), isolation_level=None, check_same_thread=False
        )
        self._connection.execute("PRAGMA cipher_log_level = NONE")
        self._connection.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
        try:
            self._connection.execute("SELECT count(*) FROM sqlite_master")
        except sqlcipher3.OperationalError:
            raise  # the disk's fault, not the file's
        except sqlcipher3.DatabaseError as error:
            raise StoreFailed(f"{self._path} is damaged, or {KEY_FILE} is not its key") from error
        for pragma in (
            "journal_mode = WAL",
            "synchronous = FULL",
            f"journal_size_limit = {_LOG_KEPT_BYTES}",
            "secure_delete = ON",
            "foreign_keys = ON",
            "temp_store = MEMORY",
            f"query_only = {self.only_reads}",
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
