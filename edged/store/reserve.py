"""Disk space that is held back, so that someone can still be revoked once the disk is full."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

RESERVE_FILE = "reserve"
RESERVE_BYTES = 4 * 2**20  # for about 60 revocations
_STEP_BYTES = 32 * 2**10


class Reserve:
    """Neither call fails: a disk that refuses them will also refuse the write, which says why."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / RESERVE_FILE

    def release_if_needed(self) -> None:
        with suppress(OSError):
            if shutil.disk_usage(self._path.parent).free < RESERVE_BYTES:
                os.truncate(self._path, 0)

    def refill(self) -> None:
        """With as much as there is."""
        with suppress(OSError):
            descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600)
            try:
                for start in range(os.fstat(descriptor).st_size, RESERVE_BYTES, _STEP_BYTES):
                    os.posix_fallocate(descriptor, start, _STEP_BYTES)
            finally:
                os.close(descriptor)
