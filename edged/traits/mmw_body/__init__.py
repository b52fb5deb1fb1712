"""Body shape, from passive and active millimetre-wave scans."""

from dataclasses import replace
from functools import partial

from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.contract import Features, Method, Recipe, TraitSpec
from edged.traits.matchers.vector import VectorMatcher, vector_features
from edged.traits.mmw_body.body import body_box, find_body
from edged.traits.mmw_body.figure import figure_vector
from edged.traits.mmw_body.posture import judge_posture
from edged.traits.trace import Trace
from edged.vision.subspace import whitening
from sensors.recording import Recording
from sensors.settings import Settings


def _figure(sample: Sample, trace: Trace) -> Features:
    body = find_body(sample.image)
    quality, advice = judge_posture(body)
    trace.picture("outline", lambda: body.mask[1:] ^ body.mask[:-1])
    return vector_features(figure_vector(body), quality, advice)


def _methods(settings: Settings) -> list[Method]:
    matcher = VectorMatcher(partial(whitening, floor=0.003))
    return [Recipe("default", 1, (Trait.MMW_BODY,), _figure, matcher)]


def _crop(sample: Sample) -> Sample:
    return replace(sample, recording=Recording(sample.image[body_box(sample.image)][None].copy()))


SPEC = TraitSpec(Settings, _methods, _crop)
