"""Faces in long-wave infrared."""

from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.contract import Features, Recipe, TraitSpec
from edged.traits.matchers.vector import VectorMatcher, vector_features
from edged.traits.thermal_face.face import crop_to_face, find_face
from edged.traits.trace import Trace
from edged.vision.gradients import gradient_histograms, normalised_blocks
from sensors.settings import Settings


def _extract(sample: Sample, trace: Trace) -> Features:
    face = find_face(sample, trace)
    cells = gradient_histograms(face.view(40, (48, 60)).clip(0.5, 1.5), 6, 12, signed=True)
    return vector_features(normalised_blocks(cells).ravel(), min(face.likeness.symmetry, 1))


SPEC = TraitSpec(
    Settings,
    lambda _: [Recipe("default", 1, (Trait.THERMAL_FACE,), _extract, VectorMatcher(angular=True))],
    crop_to_face,
)
