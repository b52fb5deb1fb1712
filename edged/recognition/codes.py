"""Stores everyone's shortlist code at a byte a value, and searches for the nearest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel

_TOP_LEVEL = 127
_LEAST_REACH = 1e-30  # a code may lie on the centre
_AT_ONCE = 4  # rows that one pass adds up; codes are padded to a multiple
_STRIP = 2048  # people whose sums stay in the nearest cache meanwhile


@dataclass(frozen=True)
class Codes:
    """Holds quantised codes: a person's is `centre` + their step × their column of `levels`."""

    centre: Array
    people: Sequence[str]
    levels: Array
    steps: Array
    half_squares: Array  # of each code's distance from the centre

    @classmethod
    def empty(cls, centre: Array) -> Self:
        return cls.unpacked(centre, [], b"")

    def of(self, people: Sequence[str], codes: Sequence[Array]) -> Self:
        """Returns the codes of other people, quantised about the same centre."""
        offsets = self._offsets(np.array(codes))
        steps = np.abs(offsets).max(axis=1, initial=_LEAST_REACH) / np.float32(_TOP_LEVEL)
        levels = np.rint(offsets / steps[:, np.newaxis])
        half_squares = np.square(levels * steps[:, np.newaxis]).sum(axis=1) / 2
        return type(self)(self.centre, people, levels.T.astype(np.int8, "C"), steps, half_squares)

    def joined(self, other: Self) -> Self:
        return replace(
            self,
            people=[*self.people, *other.people],
            levels=np.hstack([self.levels, other.levels]),
            steps=np.append(self.steps, other.steps),
            half_squares=np.append(self.half_squares, other.half_squares),
        )

    def without(self, gone: Collection[str]) -> Self:
        stays = [person not in gone for person in self.people]
        arrays = (self.levels, self.steps, self.half_squares)
        kept = (each.compress(stays, axis=-1) for each in arrays)
        return type(self)(self.centre, list(compress(self.people, stays)), *kept)

    def nearest(self, code: Array, count: int) -> Sequence[str]:
        if len(self.people) <= count:
            return self.people
        offsets = self._offsets(code[np.newaxis])[0]
        places = _nearest(offsets, self.levels, self.steps, self.half_squares, count)
        return sorted({self.people[at] for at in places.tolist()})

    def packed(self) -> list[bytes]:
        """Returns one record of bytes for each person."""
        records = np.empty(len(self.people), _record(self.centre))
        records["levels"], records["step"] = self.levels.T, self.steps
        records["half_square"] = self.half_squares
        return [each.tobytes() for each in records]

    @classmethod
    def unpacked(cls, centre: Array, people: Sequence[str], joined_records: bytes) -> Self:
        records = np.frombuffer(joined_records, _record(centre))
        columns = (records[name].T.copy() for name in ("levels", "step", "half_square"))
        return cls(centre, people, *columns)

    def _offsets(self, codes: Array) -> Array:
        offsets = np.zeros((len(codes), len(self.levels)), np.float32)
        offsets[:, : len(self.centre)] = codes - self.centre
        return offsets


def _record(centre: Array) -> np.dtype[np.void]:
    rows = -(-len(centre) // _AT_ONCE) * _AT_ONCE
    return np.dtype([("levels", "i1", (rows,)), ("step", "<f4"), ("half_square", "<f4")])


@kernel
def _nearest(probe: Array, levels: Array, steps: Array, half_squares: Array, count: int) -> Array:
    """Returns the places of the `count` codes nearest to the probe.

    The nearest have the greatest product with the probe, less half their own square.
    """
    best, places = np.full(count, -np.inf, np.float32), np.arange(count)
    least, least_at = np.float32(-np.inf), 0
    for start in range(0, levels.shape[1], _STRIP):
        strip = slice(start, start + _STRIP)
        step, half_square = steps[strip], half_squares[strip]
        sums = np.zeros(len(step), np.float32)
        for row in range(0, len(probe), _AT_ONCE):
            a, b, c, d = probe[row], probe[row + 1], probe[row + 2], probe[row + 3]
            first, second = levels[row, strip], levels[row + 1, strip]
            third, fourth = levels[row + 2, strip], levels[row + 3, strip]
            for at in range(len(sums)):
                sums[at] += (
                    a * np.float32(first[at])
                    + b * np.float32(second[at])
                    + c * np.float32(third[at])
                    + d * np.float32(fourth[at])
                )
        for at in range(len(sums)):
            sums[at] = sums[at] * step[at] - half_square[at]
        for at in range(len(sums)):
            if sums[at] > least:
                best[least_at], places[least_at] = sums[at], start + at
                least_at = int(best.argmin())
                least = np.float32(best[least_at])
    return places
