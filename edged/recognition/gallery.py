"""Everyone a gate can recognise, as an immutable snapshot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from edged.recognition.calibration import Calibration
from edged.recognition.dependence import Correlations, measured_correlations
from edged.recognition.fitting import empty_index, filled_index, fit_index
from edged.recognition.index import Index
from edged.recognition.shipped import REVISION
from edged.recognition.stopgap import saved_codes, stopgap_index
from edged.recognition.trials import People, shuffled
from edged.records.progress import Progress, silently
from edged.traits.catalog import Chosen
from edged.traits.contract import Arrays, Features

PersonFeatures = Mapping[str, Sequence[Features]]  # by method stamp, one a sample
Enrolled = Mapping[str, PersonFeatures]  # by person

_CORRELATION = "correlation|"
STOPGAP_PEOPLE = 2000  # with more, projecting everyone would keep a gate shut for too long


@dataclass(frozen=True)
class Gallery:
    # Saved fits are redone when this changes. Raise the 2 when `fit` learns something else.
    VERSION: ClassVar[str] = f"2.{REVISION}"

    indexes: Mapping[str, Index] = field(default_factory=dict)  # by method stamp
    correlations: Correlations = field(default_factory=dict)
    people: frozenset[str] = frozenset()  # in any index

    @classmethod
    def fit(
        cls,
        methods: Sequence[Chosen],
        enrolled: Enrolled,
        progress: Progress = silently,
        earlier: "Gallery | None" = None,
    ) -> Self:
        """Learns and calibrates each method that somebody is enrolled for.

        `earlier` only saves work. Nobody in it may have other features in `enrolled`.
        """
        indexes, rehearsed, order = {}, {}, shuffled(enrolled)
        for done, chosen in enumerate(methods):
            progress("Fitting", done, len(methods))
            if people := people_under(chosen, enrolled, order):
                before = earlier.indexes.get(chosen.stamp) if earlier else None
                indexes[chosen.stamp], rehearsed[chosen.stamp] = fit_index(chosen, people, before)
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
        """All that `fit` learnt, without the people, but with their codes if they are many."""
        return {
            f"{stamp}|{part}|{name}": array
            for stamp, index in self.indexes.items()
            for part, arrays in (
                ("model", index.model.arrays()),
                ("calibration", index.calibration.arrays()),
                ("codes", saved_codes(index) if len(index.people) > STOPGAP_PEOPLE else {}),
            )
            for name, array in arrays.items()
        } | {_CORRELATION + key: np.array([value]) for key, value in self.correlations.items()}

    @classmethod
    def restore(
        cls, methods: Sequence[Chosen], learnt: Arrays, enrolled: Enrolled, hurried: bool = False
    ) -> Self:
        """The gallery that `fit` gave for the same methods and people.

        If `hurried`, a large one is a stopgap, which goes on reading `enrolled` as it decides.
        """

        def part(prefix: str) -> Arrays:
            return {k.removeprefix(prefix): v for k, v in learnt.items() if k.startswith(prefix)}

        def restored(chosen: Chosen, calibration: Arrays, people: People) -> Index:
            model = chosen.method.restore(part(f"{chosen.stamp}|model|"))
            empty = empty_index(chosen, model, Calibration.restore(calibration), people)
            if hurried and (codes := part(f"{chosen.stamp}|codes|")):
                return stopgap_index(empty, codes, people)
            return filled_index(empty, people)

        order = shuffled(enrolled)
        indexes = {
            chosen.stamp: restored(chosen, calibration, people)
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
