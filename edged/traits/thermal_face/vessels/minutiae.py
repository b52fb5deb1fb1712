"""Extracts thermal minutiae: the branch points of the face's vessel network."""

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.face import find_face
from edged.traits.thermal_face.detection.head import head_radius
from edged.traits.thermal_face.quality import assess_quality
from edged.traits.thermal_face.skin import frontal_skin
from edged.traits.thermal_face.vessels.matcher import MAP_SIZE, MAP_STEP_PX
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.drawing import BLUE, GREEN, with_points
from edged.vision.regions import disc, fill_holes, largest_region
from edged.vision.thinning import crossing_numbers, prune, thin

_HEAD_PX = 128
_SIZE = (MAP_SIZE[0] * MAP_STEP_PX, MAP_SIZE[1] * MAP_STEP_PX)


def extract_points(sample: Sample, trace: Trace) -> Features:
    """Returns the vessels' branch points, without those that glasses and hair cause."""
    face = find_face(sample, trace)
    levels = (face.view(_HEAD_PX, _SIZE) * params.SKIN_LEVEL).clip(0, 255)
    region = segment_face(np.rint(levels).astype(np.uint8), head_radius(_HEAD_PX, _SIZE))
    if not region.any():
        raise Unusable("the face is no warmer than its surroundings")
    diffused = diffuse(levels)
    vessels = vessel_mask(diffused, region)
    skeleton = prune(thin(vessels), params.SPUR_PX)
    candidates = merge_close(branch_points(skeleton))
    points = drop_occluded(candidates, levels)
    trace.picture("segmented and diffused", lambda: diffused * region)
    trace.picture("vessels", lambda: vessels)
    trace.picture(
        "points kept (green) and fake (blue)",
        lambda: with_points(with_points(levels + 150 * skeleton, candidates, BLUE), points, GREEN),
    )
    if len(points) < params.LEAST_POINTS:
        raise Unusable("too few vessels show in the face; stand nearer the thermal camera")
    return Features({"points": points.astype(np.int16)}, *assess_quality(face, frontal_skin(face)))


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


def diffuse(grey: Array) -> Array:
    """Applies Perona and Malik's diffusion, which smooths regions and keeps their edges."""
    image = grey.astype(np.float32)
    for _ in range(params.DIFFUSION_STEPS):
        down, across = (_flow(np.diff(image, axis=axis)) for axis in (0, 1))
        image[:-1] += down
        image[1:] -= down
        image[:, :-1] += across
        image[:, 1:] -= across
    return image


def vessel_mask(diffused: Array, face: Array) -> Array:
    """Returns the part of the face where a white top-hat responds most."""
    ridges = cv2.morphologyEx(diffused, cv2.MORPH_TOPHAT, disc(params.VESSEL_RADIUS_PX))
    return np.asarray(face & (ridges > np.quantile(ridges[face], 1 - params.VESSEL_SHARE)))


def _flow(steps: Array) -> Array:
    return params.DIFFUSION_RATE * steps * np.exp(-((steps / params.EDGE_LEVELS) ** 2))


def branch_points(skeleton: Array) -> Array:
    """Returns the x and y of each branching, row by row."""
    return np.argwhere(crossing_numbers(skeleton) > 2)[:, ::-1]


def merge_close(points: Array) -> Array:
    """Keeps the first point of each close cluster."""
    close = np.abs(points[:, np.newaxis] - points).max(axis=2) <= params.CLOSE_PX
    kept = np.ones(len(points), bool)
    for at in range(len(points)):
        if kept[at]:
            kept[at + 1 :] &= ~close[at, at + 1 :]
    return np.asarray(points[kept])


def drop_occluded(points: Array, grey: Array) -> Array:
    """Drops the points on an edge of glasses or hair, whose surroundings are of two warmths."""
    offsets = np.indices((2 * params.NEIGHBOURHOOD_PX + 1,) * 2)
    within = np.hypot(*(offsets - params.NEIGHBOURHOOD_PX)) <= params.NEIGHBOURHOOD_PX
    down, across = offsets[:, within]
    padded = np.pad(grey, params.NEIGHBOURHOOD_PX, mode="edge")
    around = padded[points[:, 1:] + down, points[:, :1] + across]
    return np.asarray(points[two_means_gap(around) <= params.FAKE_GAP_LEVELS])


def two_means_gap(rows: Array) -> Array:
    """Returns, for each row, the distance between the centres of its best two clusters."""
    sums = np.sort(rows).cumsum(axis=1, dtype=np.float64)
    below = np.arange(1, rows.shape[1])
    above = below[::-1]
    gaps = (sums[:, -1:] - sums[:, :-1]) / above - sums[:, :-1] / below
    return np.asarray(gaps[np.arange(len(rows)), (below * above * gaps**2).argmax(axis=1)])
