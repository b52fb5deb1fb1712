"""Bayesian segmentation: skin and background are each a mixture of two normal distributions."""

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.vision.arrays import Array
from edged.vision.regions import disc, fill_holes, largest_region

_LEVELS = np.arange(256.0)


def segment_face(grey: Array, radius: Array) -> Array:
    """Returns the face's mask, by Bayes' rule on mixtures of two normal distributions.

    `grey` is 8-bit and `radius` is 1 on the head's expected outline.
    """
    above_shoulders = (np.arange(len(grey)) < 0.6 * len(grey))[:, np.newaxis]
    skin = _density(grey[radius < params.SKIN_RADIUS])
    background = _density(grey[(radius > params.BACKGROUND_RADIUS) & above_shoulders])
    likelier = (skin > background)[grey] & (radius < params.BACKGROUND_RADIUS)
    # The paper's error correction: specks and gaps go.
    closed = cv2.morphologyEx(likelier.astype(np.uint8), cv2.MORPH_CLOSE, disc(3))
    return fill_holes(largest_region(closed))


def _density(training: Array) -> Array:
    """Returns each grey level's density, by expectation maximisation on the histogram."""
    counts = np.bincount(training, minlength=len(_LEVELS))
    means = np.percentile(training, [[25], [75]])
    variances = np.full((2, 1), training.var() + params.LEAST_VARIANCE)
    weights = np.full((2, 1), 0.5)
    for _ in range(params.EM_ROUNDS):
        parts = weights * np.exp(-0.5 * (_LEVELS - means) ** 2 / variances) / np.sqrt(variances)
        shares = counts * parts / (parts.sum(axis=0) + 1e-300) + 1e-12
        totals = shares.sum(axis=1, keepdims=True)
        weights, means = totals / totals.sum(), shares @ _LEVELS[:, np.newaxis] / totals
        spread = (shares * (_LEVELS - means) ** 2).sum(axis=1, keepdims=True)
        variances = spread / totals + params.LEAST_VARIANCE
    return np.asarray(parts.sum(axis=0))
