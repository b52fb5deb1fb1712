"""Implements the paper's method: energy images, reduced by PCA and separated by FLDA."""

from functools import partial

import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.gait import parameters as params
from edged.traits.gait.observation import observe
from edged.traits.matchers.vector import VectorMatcher, vector_features
from edged.traits.trace import Trace
from edged.vision.subspace import flda

MATCHER = VectorMatcher(
    partial(flda, components=params.PCA_COMPONENTS, shrinkage=params.SHRINKAGE), "sample"
)


def extract_cycles(sample: Sample, trace: Trace) -> Features:
    seen = observe(sample, trace)
    images = seen.cycle_images()
    trace.picture("energy image of each cycle", lambda: np.hstack(list(images)))
    return vector_features(images.reshape(len(images), -1), seen.quality, seen.advice)
