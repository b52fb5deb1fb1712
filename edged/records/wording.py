"""Words the parts that messages share: counts, and help with a misspelt name."""

import difflib
from collections.abc import Iterable

from edged.records.errors import BadInput
from edged.records.trait import Trait


def suggestion(typed: str, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(typed.lower(), names, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(names)}"


def parse_trait(typed: str) -> Trait:
    try:
        return Trait(typed.strip().lower())
    except ValueError:
        raise BadInput(f"unknown trait {typed!r}; {suggestion(typed, Trait)}") from None


def count_people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"


def count_new_samples(count: int) -> str:
    return f"{count} new sample{'s' * (count != 1)}"
