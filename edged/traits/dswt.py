"""Fuses a walk's energy images and a foot in one picture, by the stationary wavelet transform."""

import cv2
import numpy as np
import pywt

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.contract import Features, Method, Recipe
from edged.traits.foot_pressure.relief import step_quality
from edged.traits.foot_pressure.step import upright_step
from edged.traits.footprint.foot import find_foot
from edged.traits.gait import pca_flda
from edged.traits.gait.observation import observe
from edged.traits.gait.silhouettes import SHAPE
from edged.traits.matchers.vector import vector_features
from edged.traits.trace import Trace
from edged.vision.arrays import Array, to_bytes, to_grey

LEVELS = 3
_WAVELET = "haar"


def dswt(foot: Trait) -> Method:
    """Returns the feature-level fusion of gait with a footprint or with foot pressure."""
    extractor = {Trait.FOOTPRINT: _with_footprint, Trait.FOOT_PRESSURE: _with_pressures}[foot]
    return Recipe("dswt", 1, (Trait.GAIT, foot), extractor, pca_flda.MATCHER)


def _with_footprint(gait: Sample, footprint: Sample, trace: Trace) -> Features:
    foot = find_foot(to_grey(to_bytes(footprint.image)))
    if foot is None:
        raise Unusable("wavelet fusion needs a whole bare foot, with its toes, on a plain ground")
    return _fused(gait, foot.grey * foot.cover, (1.0, ""), trace)


def _with_pressures(gait: Sample, pressures: Sample, trace: Trace) -> Features:
    step = upright_step(pressures.image, 1.0, trace)
    return _fused(gait, step.image, step_quality(step), trace)


def _fused(gait: Sample, foot: Array, foot_quality: tuple[float, str], trace: Trace) -> Features:
    seen = observe(gait, trace)
    smoothly = cv2.INTER_AREA if len(foot) > SHAPE[0] else cv2.INTER_LINEAR
    foot = cv2.resize(foot, SHAPE[::-1], interpolation=smoothly)
    # The foot gets the brightness of an energy image, so that neither picture hides the other.
    foot = foot / np.average(foot, weights=foot + 1e-9).clip(1e-6)
    fused = np.stack([fuse_images(energy, foot) for energy in seen.cycle_images()])
    trace.picture("gait and foot, fused", lambda: np.hstack(list(fused)))
    quality, advice = min((seen.quality, seen.advice), foot_quality)
    return vector_features(fused.reshape(len(fused), -1), quality, advice)


def fuse_images(first: Array, second: Array) -> Array:
    """Returns the image made of the mean of the approximations and the stronger of each detail.

    The images have one shape, whose sides are multiples of 2 ** LEVELS.
    """
    coarse, *levels = pywt.swt2(np.stack([first, second]), _WAVELET, LEVELS, trim_approx=True)
    details = [
        tuple(np.where(np.abs(ours) >= np.abs(theirs), ours, theirs) for ours, theirs in level)
        for level in levels
    ]
    return np.asarray(pywt.iswt2([coarse.mean(axis=0), *details], _WAVELET), np.float32)
