"""Everyone a gate can recognise, as an immutable snapshot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from edged.recognition.calibration import Calibration
from edged.records.progress import Progress, silently
from edged.traits.catalog import Chosen
from edged.traits.contract import Arrays, Entry, Features, Model
from edged.vision.arrays import Array

PersonFeatures = Mapping[str, Sequence[Features]]  # by method stamp, one a sample
Enrolled = Mapping[str, PersonFeatures]  # by person

EXHAUSTIVE_PEOPLE = 500
SHORTLIST = 64


@dataclass(frozen=True)
class Index:
    """One method's view of the gallery."""

    chosen: Chosen
    model: Model
    calibration: Calibration
    entries: Mapping[str, Entry] = field(default_factory=dict)
    codes: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    def changed(self, people: Mapping[str, Sequence[Features]]) -> Self:
        kept = np.array([person not in people for person in self.entries], bool)
        entries = {name: entry for name, entry in self.entries.items() if name not in people}
        codes = list(self.codes[kept])
        for person, features in people.items():
            if features:
                entries[person] = self.model.project(self.chosen.method.combine(features))
                codes.append(self.model.code(entries[person]))
        return replace(self, entries=entries, codes=np.array(codes))

    def shortlist(self, probe: Entry) -> list[str]:
        people = list(self.entries)
        if len(people) <= EXHAUSTIVE_PEOPLE:
            return people
        distances = np.square(self.codes - self.model.code(probe)).sum(axis=1)
        return [people[at] for at in np.argpartition(distances, SHORTLIST)[:SHORTLIST]]


@dataclass(frozen=True)
class Gallery:
    VERSION: ClassVar[int] = (
        1  # raised when `fit` learns something else; saved fits are then redone
    )

    indexes: Mapping[str, Index] = field(default_factory=dict)  # by method stamp

    @classmethod
    def fit(
        cls, methods: Sequence[Chosen], enrolled: Enrolled, progress: Progress = silently
    ) -> Self:
        """Learns and calibrates each method that somebody is enrolled for."""
        indexes = {}
        for done, chosen in enumerate(methods):
            progress("Fitting", done, len(methods))
            people = [each[chosen.stamp] for each in enrolled.values() if each.get(chosen.stamp)]
            if people:
                model = chosen.method.fit([chosen.method.combine(each) for each in people])
                calibration = Calibration.cross_fit(chosen.method, people)
                indexes[chosen.stamp] = Index(chosen, model, calibration)
        progress("Fitting", len(methods), len(methods))
        return cls(indexes).changed(enrolled)

    def changed(self, people: Enrolled) -> Self:
        """With these people added or replaced, and no refit. One without features is removed."""
        indexes = {
            stamp: index.changed({person: each.get(stamp, ()) for person, each in people.items()})
            for stamp, index in self.indexes.items()
        }
        return replace(self, indexes={s: index for s, index in indexes.items() if index.entries})

    def learnt(self) -> Arrays:
        """All that `fit` learnt, without the people."""
        return {
            f"{stamp}|{part}|{name}": array
            for stamp, index in self.indexes.items()
            for part, source in (("model", index.model), ("calibration", index.calibration))
            for name, array in source.arrays().items()
        }

    @classmethod
    def restore(cls, methods: Sequence[Chosen], learnt: Arrays, enrolled: Enrolled) -> Self:
        """The gallery that `fit` gave for the same methods and people."""

        def part(prefix: str) -> Arrays:
            return {k.removeprefix(prefix): v for k, v in learnt.items() if k.startswith(prefix)}

        indexes = {
            chosen.stamp: Index(
                chosen,
                chosen.method.restore(part(f"{chosen.stamp}|model|")),
                Calibration.restore(calibration),
            )
            for chosen in methods
            if (calibration := part(f"{chosen.stamp}|calibration|"))
        }
        return cls(indexes).changed(enrolled)
