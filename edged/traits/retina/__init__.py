"""The retina: the vessel tree in a fundus photograph."""

from edged.records.trait import Trait
from edged.traits.contract import Method, Recipe, TraitSpec
from edged.traits.retina.field import crop
from edged.traits.retina.tree_matcher import TreeMatcher
from edged.traits.retina.vessel_tree import extract_tree
from sensors.settings import Settings


def _methods(settings: Settings) -> list[Method]:
    return [Recipe("default", 1, (Trait.RETINA,), extract_tree, TreeMatcher())]


SPEC = TraitSpec(Settings, _methods, crop)
