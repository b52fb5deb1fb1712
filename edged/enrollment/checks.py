"""Keeps out of the gallery what would let one person pass as another."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from edged.enrollment.agreement import first_disagreement
from edged.enrollment.doubles import first_double
from edged.recognition.gallery import Enrolled, Gallery, PersonFeatures
from edged.records.trait import Trait
from edged.traits.catalog import Catalog, Chosen


@dataclass(frozen=True)
class Candidate:
    features: PersonFeatures  # of all their samples, the new ones last
    new_traits: Collection[Trait]


def first_objection(
    catalog: Catalog,
    gallery: Gallery,
    candidates: Mapping[str, Candidate],
    judged: Mapping[str, str | None] = {},
) -> str | None:
    """Why these people should not be enrolled as they are, if there is a reason.

    `judged` holds what `disagreement` has already said of any of them.
    """
    others = {person: each for person, each in candidates.items() if person not in judged}
    methods, batch = _batch(catalog, candidates)
    return (
        first_double(methods, gallery, batch)
        or next(filter(None, judged.values()), None)
        or disagreement(catalog, others)
    )


def disagreement(catalog: Catalog, candidates: Mapping[str, Candidate]) -> str | None:
    """The part of the checks that needs no gallery."""
    return first_disagreement(*_batch(catalog, candidates))


def _batch(catalog: Catalog, candidates: Mapping[str, Candidate]) -> tuple[list[Chosen], Enrolled]:
    methods = catalog.gallery_methods({t for each in candidates.values() for t in each.new_traits})
    batch = {
        person: {
            chosen.stamp: candidate.features[chosen.stamp]
            for chosen in methods
            if candidate.features.get(chosen.stamp)
            and any(trait in candidate.new_traits for trait in chosen.method.traits)
        }
        for person, candidate in candidates.items()
    }
    return methods, batch
