"""Makes and checks the Argon2id hashes of console passwords."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from edged.records.errors import BadInput

SHORTEST_PASSWORD = 10
# The library's 64 MB and three passes, on one thread: the other cores are the gate's.
_HASHER = PasswordHasher(parallelism=1)


def hash_password(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise BadInput(f"a password needs {SHORTEST_PASSWORD} characters or more")
    return _HASHER.hash(_as_bytes(password))


def is_password(password: str, password_hash: str) -> bool:
    try:
        return _HASHER.verify(password_hash, _as_bytes(password))
    except VerificationError:
        return False


def _as_bytes(password: str) -> bytes:
    """Normalises a password, since a terminal and a phone may compose an accent differently."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")
