"""Stores keyed digests of the samples that a gate has been shown, so that it knows them again.

They name nobody, and nothing of a sample can be recovered from one.
"""

import hashlib
import hmac
import math
from collections.abc import Iterable

import numpy as np

from edged.store.database import Database
from sensors.recording import Medium, Recording

REMEMBERED = 100_000
_FORGOTTEN_TOGETHER = 1000  # so that most decisions rewrite one page of the table, not two
_DIGESTED_FRAMES = 16  # of a video, evenly spread


def content_of(recording: Recording, medium: Medium) -> bytes:
    """Returns a digest of where the values rise and fall, which no lossless conversion alters."""
    frames = recording.frames
    if medium is Medium.SKELETON:
        grids = [frames]
    else:
        grids = [*frames[:: math.ceil(len(frames) / _DIGESTED_FRAMES)]]
    steps = (step for grid in grids for step in (grid[1:] > grid[:-1], grid[1:] < grid[:-1]))
    return hashlib.sha256(b"".join(np.packbits(step).tobytes() for step in steps)).digest()


class SeenSamples:
    """Remembers the digests in memory, and writes them to disk with the next decision."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._key: bytes = database.get("seen_samples_key")
        self._digests = np.zeros(REMEMBERED, np.int64)  # a ring
        self._seen_s = np.full(REMEMBERED, -math.inf)
        query = "SELECT digest FROM seen_samples ORDER BY serial DESC LIMIT ?"
        stored = [digest for (digest,) in reversed(database.run(query, [REMEMBERED]))]
        self._digests[: len(stored)] = stored
        self._count = self._written = len(stored)
        self._enrolled: set[int] = set()  # since the start

    def first_seen_s(self, content: bytes, now_s: float) -> float | None:
        """Returns when the content was first seen (−∞ before a restart), or None and notes it."""
        if (digest := self._keyed(content)) in self._enrolled:
            return -math.inf
        if (found := np.flatnonzero(self._digests[: self._count] == digest)).size:
            return float(self._seen_s[found[0]])
        at = self._count % REMEMBERED
        self._digests[at], self._seen_s[at] = digest, now_s
        self._count += 1
        return None

    def note_enrolled(self, contents: Iterable[bytes]) -> None:
        """Stores their digests at once. Unlike the other methods, any thread may call it."""
        digests = {*map(self._keyed, contents)}
        self._insert(digests)
        self._enrolled.update(digests)

    def write(self) -> None:
        """Stores the new digests. Inside a decision's transaction it costs no sync of its own."""
        new = range(max(self._written, self._count - REMEMBERED), self._count)
        if not new:
            return
        self._insert(int(self._digests[at % REMEMBERED]) for at in new)
        self._written = self._count

    def _keyed(self, content: bytes) -> int:
        return int.from_bytes(hmac.digest(self._key, content, "sha256")[:8], signed=True)

    def _insert(self, digests: Iterable[int]) -> None:
        rows = [(digest,) for digest in digests]
        with self._database.transaction():
            self._database.run_on("INSERT INTO seen_samples (digest) {}", rows)
            self._database.run(
                "DELETE FROM seen_samples"
                " WHERE serial <= ((SELECT max(serial) FROM seen_samples) - ?1) / ?2 * ?2",
                [REMEMBERED, _FORGOTTEN_TOGETHER],
            )
