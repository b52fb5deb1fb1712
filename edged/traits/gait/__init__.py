"""Recognises a person by the silhouette of their walk."""

from collections.abc import Sequence

from edged.records.trait import Trait
from edged.settings import Settings
from edged.traits.contract import Method, Recipe, TraitSpec
from edged.traits.gait import edges, fisher
from edged.traits.gait.observe import walker_only


def _methods(settings: Settings) -> Sequence[Method]:
    return [
        Recipe("default", 1, (Trait.GAIT,), edges.extract_edges, edges.MATCHER, edges.DETAIL),
        Recipe("pca-flda", 1, (Trait.GAIT,), fisher.extract_cycles, fisher.MATCHER),
    ]


SPEC = TraitSpec(Settings, _methods, walker_only)
