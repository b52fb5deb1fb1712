"""Recognition by the joints that a body tracker reports."""

from functools import partial

from edged.records.trait import Trait
from edged.traits.contract import Method, Recipe, TraitSpec
from edged.traits.matchers.vector import VectorMatcher
from edged.traits.skeleton.posture import extract_posture
from edged.vision.subspace import whitening
from sensors.settings import Settings


def _methods(settings: Settings) -> list[Method]:
    matcher = VectorMatcher(partial(whitening, floor=0.003**2))
    return [Recipe("default", 1, (Trait.SKELETON,), extract_posture, matcher)]


SPEC = TraitSpec(Settings, _methods)
