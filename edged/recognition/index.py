"""One method's view of the gallery: everyone's entry, and the codes that shortlist them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np

from edged.recognition.calibration import Calibration
from edged.recognition.trials import People, entry_of
from edged.traits.catalog import Chosen
from edged.traits.contract import Entry, Model
from edged.vision.arrays import Array

SHORTLIST = 64  # people


def code_columns(codes: Array) -> Array:
    """As `Index.codes` holds them, from a column a person."""
    return np.vstack([codes, -np.square(codes).sum(axis=0) / 2])


@dataclass(frozen=True)
class Index:
    chosen: Chosen
    model: Model
    calibration: Calibration
    cohort: Sequence[str] = ()
    has_lost_cohort: bool = False
    newcomers: frozenset[str] = frozenset()  # added since the fit
    entries: Mapping[str, Entry] = field(default_factory=dict)
    people: Sequence[str] = ()  # in the order of the codes
    # A column a person: their code, then minus half its square. With a 1 after the probe's code,
    # one product ranks them by distance.
    codes: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    def changed(self, people: People) -> Self:
        """With these people added or replaced; one without features is removed."""
        added = {
            person: entry_of(self.chosen.method, self.model, features)
            for person, features in people.items()
            if features
        }
        gone = {person for person in people if person in self.entries}
        if not added and not gone:
            return self
        entries, order, blocks = dict(self.entries), self.people, [self.codes]
        if gone:
            stays = [person not in gone for person in order]
            order, blocks = list(compress(order, stays)), [self.codes.compress(stays, axis=1)]
            for person in gone:
                del entries[person]
        if added:
            codes = np.array([self.model.code(entry) for entry in added.values()], np.float32).T
            blocks.append(code_columns(codes))
        entries |= added
        cohort = [person for person in self.cohort if person in entries]
        return replace(
            self,
            cohort=cohort,
            has_lost_cohort=self.has_lost_cohort or len(cohort) < len(self.cohort),
            newcomers=self.newcomers - gone | added.keys(),
            entries=entries,
            people=[*order, *added],
            codes=np.hstack([block for block in blocks if len(block)]),
        )

    def shortlist(self, probe: Entry, count: int = SHORTLIST) -> Sequence[str]:
        if len(self.people) <= count:
            return self.people
        nearness = np.append(self.model.code(probe), 1).astype(np.float32) @ self.codes
        return [self.people[at] for at in np.sort(np.argpartition(nearness, -count)[-count:])]

    def is_unsettled(self, people: Sequence[str]) -> Array:
        """Whose scores the calibration did not rehearse."""
        return np.array([self.has_lost_cohort or each in self.newcomers for each in people], bool)
