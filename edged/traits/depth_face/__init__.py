"""Faces in depth frames."""

from collections.abc import Callable
from functools import partial

from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.contract import Features, Method, Recipe, TraitSpec
from edged.traits.depth_face import descriptors
from edged.traits.depth_face.crop import crop_to_head
from edged.traits.depth_face.face import read_face
from edged.traits.depth_face.matcher import ShapeMatcher
from edged.traits.depth_face.portrait import portrait
from edged.traits.depth_face.settings import DepthFaceSettings
from edged.traits.depth_face.shape import shape_features
from edged.traits.depth_face.shared_faces import SharedFaces
from edged.traits.matchers.vector import VectorMatcher, vector_features
from edged.traits.trace import Trace
from edged.vision.arrays import Array

_TRAITS = (Trait.DEPTH_FACE,)
_NEAREST_SAMPLE = VectorMatcher(pooling="sample")
_EIGENFACES = VectorMatcher(descriptors.eigenfaces, pooling="sample")


def _shape(settings: DepthFaceSettings, sample: Sample, trace: Trace) -> Features:
    return shape_features(read_face(sample, settings, trace))


def _described(
    faces: SharedFaces, describe: Callable[[Array], Array], sample: Sample, trace: Trace
) -> Features:
    face = faces.read(sample, trace)
    image = portrait(face)
    trace.picture("portrait", lambda: -image)
    return vector_features(describe(image).ravel(), face.quality, face.advice)


def _methods(settings: DepthFaceSettings) -> list[Method]:
    described = partial(partial, _described, SharedFaces(settings))
    return [
        Recipe("default", 1, _TRAITS, partial(_shape, settings), ShapeMatcher()),
        Recipe("lbp", 1, _TRAITS, described(descriptors.binary_patterns), _NEAREST_SAMPLE),
        Recipe("hog", 1, _TRAITS, described(descriptors.oriented_gradients), _NEAREST_SAMPLE),
        Recipe("lpq", 1, _TRAITS, described(descriptors.local_phases), _NEAREST_SAMPLE),
        Recipe("eigenfaces", 1, _TRAITS, described(descriptors.depths), _EIGENFACES),
    ]


SPEC = TraitSpec(DepthFaceSettings, _methods, crop_to_head)
