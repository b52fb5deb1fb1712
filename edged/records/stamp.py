"""A stamp names a method, its version and its settings, as in "gait+footprint/dswt/1/"."""

from collections.abc import Iterable

from edged.records.trait import Trait


def traits_of(stamp: str) -> frozenset[Trait]:
    return frozenset(map(Trait, stamp.partition("/")[0].split("+")))


def traits_in(stamps: Iterable[str]) -> set[Trait]:
    return {trait for stamp in set(stamps) for trait in traits_of(stamp)}


def parse_stamp(text: str) -> str:
    """Raises ValueError unless it is of traits that this edged knows."""
    traits_of(text)
    return text
