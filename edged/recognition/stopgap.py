"""An index that can decide within seconds of a start, while the real one takes minutes to fill.

It shortlists by codes that were saved at a byte a value, and projects a person only when they are
first compared. Scores are exactly the real index's, but a decision takes several times as long.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from edged.recognition.index import Index, code_columns
from edged.recognition.trials import People, entry_of
from edged.traits.contract import Arrays, Entry, Features
from edged.vision.arrays import Array

_LEVELS = 255


def saved_codes(index: Index) -> Arrays:
    """A column a person, in the order of their ids."""
    codes = index.codes[:-1, np.argsort(index.people)]
    least = codes.min(axis=1, keepdims=True)
    step = np.maximum(np.ptp(codes, axis=1, keepdims=True) / _LEVELS, np.finfo(np.float32).tiny)
    return {
        "levels": np.rint((codes - least) / step).astype(np.uint8),
        "least": least,
        "step": step,
    }


def stopgap_index(empty: Index, saved: Arrays, people: People) -> Index:
    """The people are those whose codes were saved."""
    return replace(
        empty,
        entries={person: _Deferred(empty, features) for person, features in people.items()},
        people=sorted(people),
        codes=code_columns(saved["least"] + saved["step"] * saved["levels"]),
    )


class _Deferred(Mapping[str, Array]):
    __slots__ = ("_entry", "_features", "_index")

    def __init__(self, index: Index, features: Sequence[Features]) -> None:
        self._index = index
        self._features = features
        self._entry: Entry | None = None

    def __getitem__(self, name: str) -> Array:
        return self._projected()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._projected())

    def __len__(self) -> int:
        return len(self._projected())

    def _projected(self) -> Entry:
        if self._entry is None:
            self._entry = entry_of(self._index.chosen.method, self._index.model, self._features)
        return self._entry
