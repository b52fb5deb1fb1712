"""Keeps out of the gallery what would let one person pass as another."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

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
    return None
