"""Someone on the roster."""

import unicodedata
from dataclasses import dataclass

from edged.records.errors import BadInput

MAX_ID_LENGTH = 64
MAX_NAME_LENGTH = 200
_UNSHOWABLE = {"Cc", "Cs", "Zl", "Zp"}  # Unicode's controls, stray bytes and line breaks


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""  # for operators only: never published
    groups: tuple[str, ...] = ()
    revoked: bool = False


def parse_id(typed: str, of: str = "person id") -> str:
    """One spelling for one id, however its accents were typed."""
    text = parse_name(typed, of)
    if not 0 < len(text) <= MAX_ID_LENGTH or not text.isprintable() or set(text) & set("=/\\"):
        raise BadInput(
            f"{of} {text!r} should be 1 to {MAX_ID_LENGTH} characters, without = / or \\"
        )
    return text


def parse_name(typed: str, of: str = "name") -> str:
    text = unicodedata.normalize("NFC", typed.strip())
    if len(text) > MAX_NAME_LENGTH or any(unicodedata.category(c) in _UNSHOWABLE for c in text):
        raise BadInput(f"{of} should be one line of at most {MAX_NAME_LENGTH} characters")
    return text
