"""Everyone a gate can recognise, as an immutable snapshot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from edged.recognition.calibration import Calibration
from edged.recognition.dependence import Correlations, measured_correlations
from edged.recognition.fitting import filled_index, fit_index
from edged.recognition.index import Index
from edged.recognition.shipped import REVISION
from edged.recognition.trials import People, shuffled
from edged.records.progress import Progress, silently
from edged.traits.catalog import Chosen
from edged.traits.contract import Arrays, Features

PersonFeatures = Mapping[str, Sequence[Features]]  # by method stamp, one a sample
Enrolled = Mapping[str, PersonFeatures]  # by person

_CORRELATION = "correlation|"


@dataclass(frozen=True)
class Gallery:
    # Saved fits are redone when this changes. Raise the 2 when `fit` learns something else.
    VERSION: ClassVar[str] = f"2.{REVISION}"

    indexes: Mapping[str, Index] = field(default_factory=dict)  # by method stamp
    correlations: Correlations = field(default_factory=dict)
    people: frozenset[str] = frozenset()  # in any index

    @classmethod
    def fit(
        cls, methods: Sequence[Chosen], enrolled: Enrolled, progress: Progress = silently
    ) -> Self:
        """Learns and calibrates each method that somebody is enrolled for."""
        indexes, rehearsed, order = {}, {}, shuffled(enrolled)
        for done, chosen in enumerate(methods):
            progress("Fitting", done, len(methods))
            if people := people_under(chosen, enrolled, order):
                indexes[chosen.stamp], rehearsed[chosen.stamp] = fit_index(chosen, people)
        progress("Fitting", len(methods), len(methods))
        return cls(indexes, measured_correlations(rehearsed), _everyone(indexes))

    def changed(self, people: Enrolled) -> Self:
        """With these people added or replaced, and no refit. One without features is removed."""
        order = shuffled(people)
        indexes = {
            stamp: index.changed({person: people[person].get(stamp, ()) for person in order})
            for stamp, index in self.indexes.items()
        }
        present = {each for each in people if any(each in i.entries for i in indexes.values())}
        return replace(
            self,
            indexes={stamp: index for stamp, index in indexes.items() if index.entries},
            people=self.people.difference(people) | present,
        )

    def learnt(self) -> Arrays:
        """All that `fit` learnt, without the people."""
        return {
            f"{stamp}|{part}|{name}": array
            for stamp, index in self.indexes.items()
            for part, source in (("model", index.model), ("calibration", index.calibration))
            for name, array in source.arrays().items()
        } | {_CORRELATION + key: np.array([value]) for key, value in self.correlations.items()}

    @classmethod
    def restore(cls, methods: Sequence[Chosen], learnt: Arrays, enrolled: Enrolled) -> Self:
        """The gallery that `fit` gave for the same methods and people."""

        def part(prefix: str) -> Arrays:
            return {k.removeprefix(prefix): v for k, v in learnt.items() if k.startswith(prefix)}

        order = shuffled(enrolled)
        indexes = {
            chosen.stamp: filled_index(
                chosen,
                chosen.method.restore(part(f"{chosen.stamp}|model|")),
                Calibration.restore(calibration),
                people,
            )
            for chosen in methods
            if (calibration := part(f"{chosen.stamp}|calibration|"))
            and (people := people_under(chosen, enrolled, order))
        }
        correlations = {key: float(value[0]) for key, value in part(_CORRELATION).items()}
        return cls(indexes, correlations, _everyone(indexes))


def people_under(chosen: Chosen, enrolled: Enrolled, order: Sequence[str]) -> People:
    stamp = chosen.stamp
    return {person: features for person in order if (features := enrolled[person].get(stamp))}


def _everyone(indexes: Mapping[str, Index]) -> frozenset[str]:
    return frozenset().union(*(index.entries for index in indexes.values()))
