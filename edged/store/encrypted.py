"""Connects to one encrypted SQLite file, whose writes are on disk before they are acknowledged."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlcipher3

from edged.records.errors import StoreFailed

_ROWS_AT_ONCE = 1000


class EncryptedDatabase:
    """Wraps a SQLCipher connection so that threads can share it and its errors are StoreFailed."""

    def __init__(self, path: Path, key: bytes, *pragmas: str, only_reads: bool = False) -> None:
        self.only_reads = only_reads
        self._path = path
        self._lock = threading.RLock()
        self._is_in_transaction = False
        with self._guarded():
            self._connection = sqlcipher3.connect(
                os.fspath(path), isolation_level=None, check_same_thread=False
            )
        for pragma in (
            "cipher_log_level = NONE",
            f"key = \"x'{key.hex()}'\"",
            "cipher_hmac_algorithm = HMAC_SHA256",  # processors have instructions for this one
            "synchronous = FULL",
            "secure_delete = ON",
            "temp_store = MEMORY",
            *pragmas,
            f"query_only = {only_reads}",
        ):
            self.run(f"PRAGMA {pragma}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commits the block or rolls it back. A transaction inside another joins it."""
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

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._guarded():
            # SQLite rolls back by itself on a disk error; the rest must not be stored without it.
            if self._is_in_transaction and not self._connection.in_transaction:
                raise StoreFailed(f"{self._path}: an earlier part of this change failed")
            rows: list[Any] = self._connection.execute(sql, parameters).fetchall()
            return rows

    def run_on(self, statement: str, rows: Sequence[Sequence[Any]]) -> list[Any]:
        """Runs a statement with the rows as a VALUES clause in place of {}.

        Rows go in batches because each statement has to win the GIL back.
        """
        results = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[start : start + _ROWS_AT_ONCE]
            clause = "VALUES " + ",".join([f"({','.join('?' * len(batch[0]))})"] * len(batch))
            results += self.run(statement.format(clause), [v for row in batch for v in row])
        return results

    def scrub(self) -> bool:
        """Empties the write-ahead log of deleted pages. Returns False if a reader prevents it."""
        [(is_busy, _, _)] = self.run("PRAGMA wal_checkpoint(TRUNCATE)")
        return not is_busy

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
                raise StoreFailed(f"{self._path}: {str(error) or 'damaged'}") from error
