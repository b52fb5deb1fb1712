"""Holds everyone whom a gate can recognise, as an immutable snapshot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from edged.recognition.calibration.trials import FeaturesByPerson, shuffled
from edged.recognition.dependence import Correlations, measured_correlations
from edged.recognition.fitting import fit_index
from edged.recognition.index import Index
from edged.records.progress import Progress, silently
from edged.traits.catalog import ConfiguredMethod
from edged.traits.contract import Features

PersonFeatures = Mapping[str, Sequence[Features]]  # by method stamp, one a sample
Enrolled = Mapping[str, PersonFeatures]  # by person


@dataclass(frozen=True)
class Gallery:
    """Holds an index for each method, and how the methods' impostor scores correlate."""

    indexes: Mapping[str, Index] = field(default_factory=dict)  # by method stamp
    correlations: Correlations = field(default_factory=dict)
    people: frozenset[str] = frozenset()  # in any index

    @classmethod
    def of(cls, indexes: Mapping[str, Index], correlations: Correlations) -> Self:
        everyone = frozenset[str]().union(*(index.people for index in indexes.values()))
        return cls(indexes, correlations, everyone)

    @classmethod
    def fit(
        cls, methods: Sequence[ConfiguredMethod], enrolled: Enrolled, progress: Progress = silently
    ) -> Self:
        """Learns and calibrates each method that somebody is enrolled for."""
        indexes, impostors, order = {}, {}, shuffled(enrolled)
        for done, configured in enumerate(methods):
            progress("Fitting", done, len(methods))
            if people := people_under(configured, enrolled, order):
                stamp = configured.stamp
                indexes[stamp], impostors[stamp] = fit_index(configured, people)
        progress("Fitting", len(methods), len(methods))
        return cls.of(indexes, measured_correlations(impostors))

    def changed(self, people: Enrolled) -> Self:
        """Returns the gallery with these people added or replaced, and without a refit.

        A person without features is removed.
        """
        indexes = {
            stamp: index.changed({person: each.get(stamp, ()) for person, each in people.items()})
            for stamp, index in self.indexes.items()
        }
        present = {each for each in people if any(each in i.people for i in indexes.values())}
        return replace(
            self,
            indexes={stamp: index for stamp, index in indexes.items() if index.people},
            people=self.people.difference(people) | present,
        )


def people_under(
    configured: ConfiguredMethod, enrolled: Enrolled, order: Sequence[str]
) -> FeaturesByPerson:
    """Returns, in the given order, the features of those who are enrolled under the method."""
    stamp = configured.stamp
    return {person: features for person in order if (features := enrolled[person].get(stamp))}
