"""Finds vessels as creases, and tracks them to their bifurcations and crossings."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from edged.traits.retina import parameters as params
from edged.traits.retina.field import SIZE_PX, Field
from edged.vision.arrays import Array
from edged.vision.minutiae import find_minutiae
from edged.vision.thinning import BIFURCATION, CROSSING, ENDING, prune, thin


def creaseness(field: Field) -> Array:
    """Returns the multilocal level-set extrinsic curvature of López et al. (MLSEC-ST).

    That is the divergence of the unit gradient, which is positive in a valley of any contrast.
    """
    dy, dx = np.gradient(cv2.GaussianBlur(field.shade, (0, 0), params.DERIVATIVE_PX))
    # The structure tensor's dominant direction is steadier than the gradient, but has no sign.
    cos, sin = (
        cv2.GaussianBlur(part, (0, 0), params.INTEGRATION_PX)
        for part in (dx * dx - dy * dy, 2 * dx * dy)
    )
    angle = np.arctan2(sin, cos) / 2
    across_x, across_y = np.cos(angle), np.sin(angle)
    sign = np.sign(across_x * dx + across_y * dy)
    divergence = np.gradient(sign * across_x, axis=1) + np.gradient(sign * across_y, axis=0)
    anisotropy = cos * cos + sin * sin
    typical = np.median(anisotropy[field.inside][::7]) + np.float32(1e-20)
    confidence = 1 - np.exp(-anisotropy / (2 * params.CREASE_CONFIDENCE**2 * typical))
    creases: Array = np.maximum(divergence, 0) * confidence * field.inside
    return creases


def crease_lines(creases: Array) -> Array:
    """Returns the creases as lines one pixel wide, by hysteresis and thinning."""
    count, pieces = cv2.connectedComponents((creases > params.FAINT_CREASE).astype(np.uint8))
    sure_px = np.bincount(pieces[creases > params.SURE_CREASE], minlength=count)
    sure = sure_px > params.CREASE_SPUR_PX
    return prune(thin(sure[np.asarray(pieces, np.int32)]), params.CREASE_SPUR_PX)


def join_segments(lines: Array) -> Array:
    """Carries each segment straight on from its ends, where that reaches another."""
    endings = find_minutiae(lines, kinds=[ENDING])
    onwards = -np.stack([np.cos(endings.angles), np.sin(endings.angles)], axis=1)
    steps = np.arange(3, params.GAP_PX)[:, np.newaxis]
    rays = endings.xy[:, np.newaxis] + onwards[:, np.newaxis] * steps
    beside = np.array([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)])
    tried = np.rint(rays[:, :, np.newaxis] + beside).reshape(-1, rays.shape[1] * len(beside), 2)
    tried = tried.astype(np.int32).clip(0, SIZE_PX - 1)
    hits = lines[tried[..., 1], tried[..., 0]]
    reached = tried[np.arange(len(tried)), hits.argmax(axis=1)]
    bridges = np.stack([endings.xy.astype(np.int32), reached], axis=1)[hits.any(axis=1)]
    joined = cv2.polylines(lines.astype(np.uint8), list(bridges), False, (1,))
    # Closing fills the slivers that a bridge leaves beside the line it meets.
    closed = cv2.morphologyEx(joined, cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8))
    return prune(thin(closed), params.JOINED_SPUR_PX)


def track_from_disc(lines: Array, disc_xy: Array) -> Array:
    """Returns all that can be followed out of the disc, without the tangle on the disc itself.

    Long pieces are kept too: their trunks are out of the field, or hidden by a shadow.
    """
    on_disc = np.zeros(lines.shape, np.uint8)
    centre = np.rint(disc_xy).astype(int).tolist()
    cv2.circle(on_disc, centre, params.DISC_RADIUS_PX, (1,), cv2.FILLED)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(lines.astype(np.uint8) | on_disc)
    tracked = stats[:, cv2.CC_STAT_AREA] >= params.LEAST_BRANCH_PX  # the disc's own piece always is
    tree: Array = tracked[np.asarray(pieces, np.int32)] & lines & (on_disc == 0)
    return tree


def feature_points(tree: Array) -> tuple[Array, Array]:
    """Returns the bifurcations and the crossings, as x and y."""
    found = find_minutiae(tree, kinds=[BIFURCATION, CROSSING])
    forks = found.xy[found.kinds == BIFURCATION]
    crossings = list(found.xy[found.kinds == CROSSING])
    single = np.ones(len(forks), bool)
    for pair in sorted(KDTree(forks).query_pairs(params.CROSSING_PX)):
        if single[list(pair)].all():
            single[list(pair)] = False
            crossings.append(forks[list(pair)].mean(axis=0))
    return forks[single], np.array(crossings, np.float32).reshape(-1, 2)
