"""Extracts the default features: the peaks and hollows of pressure under a foot."""

import cv2
import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail, roughness
from edged.traits.foot_pressure import parameters as params
from edged.traits.foot_pressure.step import SHAPE, Step, upright_step
from edged.traits.matchers.aligned import AlignedMatcher
from edged.traits.matchers.centred import centred_features
from edged.traits.trace import Trace
from edged.vision.arrays import unit_length

MATCHER = AlignedMatcher(floor=params.VARIANCE_FLOOR, spread=params.SPREAD, shape=SHAPE)
DETAIL = Detail(
    lambda features: roughness(features.arrays["rows"][0].reshape(SHAPE)),
    *params.RELIEF_DETAIL,
    "the pressures are blurred; take any cover off the mat, and turn off its smoothing",
)


def extract_relief(sample: Sample, trace: Trace, *, cell_aspect: float) -> Features:
    step = upright_step(sample.image, cell_aspect, trace)
    load = cv2.GaussianBlur(step.image, (0, 0), params.LOAD_BLUR_PX, borderType=cv2.BORDER_CONSTANT)
    relief = step.image - load
    trace.picture("relief", lambda: relief)
    readings = {step.mirrored: relief}
    if not step.side_is_clear:
        readings[not step.mirrored] = relief[:, ::-1]
    rows = unit_length(np.stack([each.ravel() for each in readings.values()]))
    return centred_features(rows, *step_quality(step), sides=list(readings))


def step_quality(step: Step) -> tuple[float, str]:
    return min(
        (1.0, ""),
        (step.length_cells / params.AMPLE_LENGTH_CELLS, "use a mat with cells of 6 mm or less"),
        (step.toe_share / params.AMPLE_TOE_SHARE, "walk over the mat and push off with the toes"),
        (step.unclipped, "the mat is saturated; lower its sensitivity"),
    )
