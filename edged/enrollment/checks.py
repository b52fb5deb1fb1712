"""Keeps out of the gallery what would let one person pass as another."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from edged.enrollment.agreement import first_disagreement
from edged.enrollment.doubles import first_double
from edged.recognition.gallery import Gallery, PersonFeatures
from edged.records.trait import Trait
from edged.traits.catalog import Catalog


@dataclass(frozen=True)
class Candidate:
    features: PersonFeatures  # of all their samples, the new ones last
    new_traits: Collection[Trait]


def first_objection(
    catalog: Catalog, gallery: Gallery, candidates: Mapping[str, Candidate]
) -> str | None:
    """Why these people should not be enrolled as they are, if there is a reason."""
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
    return first_double(methods, gallery, batch) or first_disagreement(methods, batch)
