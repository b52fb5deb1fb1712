"""Bayesian segmentation: skin and background are each a mixture of two normal distributions."""

import cv2
import numpy as np

from edged.vision.arrays import Array
from edged.vision.regions import disc, fill_holes, largest_region

_LEVELS = np.arange(256.0)
_EM_ROUNDS = 20
_LEAST_VARIANCE = 4.0  # grey levels squared; a blanked background has none
_SKIN_RADIUS, _BACKGROUND_RADIUS = 0.8, 1.2  # of the head's outline: the training areas


def segment_face(grey: Array, radius: Array) -> Array:
    """`grey` is 8-bit and `radius` is 1 on the head's expected outline."""
    above_shoulders = (np.arange(len(grey)) < 0.6 * len(grey))[:, np.newaxis]
    skin = _density(grey[radius < _SKIN_RADIUS])
    background = _density(grey[(radius > _BACKGROUND_RADIUS) & above_shoulders])
    likelier = (skin > background)[grey] & (radius < _BACKGROUND_RADIUS)
    # The paper's error correction: specks and gaps go.
    closed = cv2.morphologyEx(likelier.astype(np.uint8), cv2.MORPH_CLOSE, disc(3))
    return fill_holes(largest_region(closed))


def _density(training: Array) -> Array:
    """Of each grey level, by expectation maximisation on the histogram."""
    counts = np.bincount(training, minlength=len(_LEVELS))
    means = np.percentile(training, [[25], [75]])
    variances = np.full((2, 1), training.var() + _LEAST_VARIANCE)
    weights = np.full((2, 1), 0.5)
    for _ in range(_EM_ROUNDS):
        parts = weights * np.exp(-0.5 * (_LEVELS - means) ** 2 / variances) / np.sqrt(variances)
        shares = counts * parts / (parts.sum(axis=0) + 1e-300) + 1e-12
        totals = shares.sum(axis=1, keepdims=True)
        weights, means = totals / totals.sum(), shares @ _LEVELS[:, np.newaxis] / totals
        spread = (shares * (_LEVELS - means) ** 2).sum(axis=1, keepdims=True)
        variances = spread / totals + _LEAST_VARIANCE
    return np.asarray(parts.sum(axis=0))
