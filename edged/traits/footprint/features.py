"""Extracts features from a picture of a whole foot, or from a close-up of its ridges."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.footprint import parameters as params
from edged.traits.footprint.foot import LENGTH_PX, MARGIN_PX, WIDTH_PX, Foot, find_foot
from edged.traits.footprint.minutiae import neighbours, neighbours_and_flow, ridge_minutiae
from edged.traits.footprint.phase import phase_field
from edged.traits.footprint.ridge_code import ridge_code
from edged.traits.footprint.ridges import Ridges, enhance
from edged.traits.footprint.sole import foot_shape, sole_texture
from edged.traits.matchers.points import point_arrays
from edged.traits.trace import Trace
from edged.vision.arrays import Array, to_grey
from edged.vision.drawing import with_lines, with_points

_NOTHING = (
    "neither a whole bare foot nor skin ridges are in view: show the sole with all its toes "
    "against a plain ground, or a sharp close-up of it"
)
_NO_RIDGES = (
    "the foot shows no ridges, which the minutiae method needs: use a sharp picture of at least "
    "6 pixels a millimetre, or the default method"
)
_RIDGE_ADVICE = "press more of the sole flat on a clean plate, and hold it still"
_FOOT_ADVICE = "bring the camera closer or raise its resolution"


def extract_minutiae(sample: Sample, trace: Trace) -> Features:
    """Returns the paper's features, the minutiae of the square under the toes."""
    foot, region = _foot_and_region(sample, _valley_square, trace)
    found = _ridges_and_points(region, trace)
    if found is None:
        raise Unusable(_NO_RIDGES if foot else _NOTHING)
    ridges, points = found
    arrays = point_arrays(points, neighbours(points)) | {"code": ridge_code(points)}
    return Features(arrays, _quality(ridges), _RIDGE_ADVICE)


def extract_all(sample: Sample, trace: Trace) -> Features:
    """Returns whichever of shape, texture and ridges the picture shows."""
    foot, region = _foot_and_region(sample, _ball_square, trace)
    arrays: dict[str, Array] = {}
    qualities = []
    if foot:
        arrays |= {"shape": foot_shape(foot), "texture": sole_texture(foot)}
        trace.picture("Sole texture", lambda: arrays["texture"])
        length_px = float(np.linalg.norm(foot.to_image[:, 1])) * LENGTH_PX
        quality = min(length_px / params.FULL_LENGTH_PX, params.BEST_WITHOUT_RIDGES)
        qualities.append((quality, _FOOT_ADVICE))
    if found := _ridges_and_points(region, trace):
        ridges, points = found
        arrays |= point_arrays(points, neighbours_and_flow(points, ridges))
        arrays["field"] = phase_field(ridges)
        if not foot:
            arrays["code"] = ridge_code(points)
        qualities.append((_quality(ridges), _RIDGE_ADVICE))
    if not arrays:
        raise Unusable(_NOTHING)
    return Features(arrays, *max(qualities))


def crop(sample: Sample) -> Sample:
    """Crops a sample to the box around a whole foot, and keeps all of a close-up."""
    foot = find_foot(_grey(sample))
    frames = sample.recording.frames[:1]
    if foot:
        height = LENGTH_PX + 2 * MARGIN_PX
        corners = foot.in_image(np.array([[0, 0], [0, height], [WIDTH_PX, 0], [WIDTH_PX, height]]))
        left, top = np.maximum(corners.min(axis=0), 0).astype(int)
        right, bottom = corners.max(axis=0).astype(int)
        frames = frames[:, top:bottom, left:right]
    return replace(sample, recording=replace(sample.recording, frames=frames.copy(), times_s=None))


def _grey(sample: Sample) -> Array:
    if not sample.image.size:
        raise Unusable(_NOTHING)
    if sample.image.dtype.kind != "f":
        return to_grey(sample.image)
    if not np.isfinite(sample.image).all():
        raise Unusable("the picture has pixels that are not numbers")
    # Float pictures come in any unit, and squares of it must stay in range.
    return to_grey(sample.image / (np.abs(sample.image).max() or 1))


def _foot_and_region(
    sample: Sample, place: Callable[[Foot], Array], trace: Trace
) -> tuple[Foot | None, Array]:
    """Returns the foot, if any, and the region whose ridges are read: all of a close-up."""
    grey = _grey(sample)
    foot = find_foot(grey)
    if foot is None:
        return None, grey
    quartiles = np.percentile(foot.grey[foot.cover > 0.5], [25, 75])
    if np.ptp(quartiles) < params.FLAT * np.ptp(foot.grey):
        raise Unusable("the picture shows an outline but no skin: lower the camera's exposure")
    square = place(foot)
    outline = square[[0, 1, 2, 3, 0]]
    trace.picture(
        "Upright foot, valleys and square",
        lambda: with_lines(with_points(foot.grey * foot.cover, foot.valleys), [outline]),
    )
    return foot, foot.cut(grey, square)


def _ball_square(foot: Foot) -> Array:
    """Places the square by the foot's axis, so it stays when toes close and their valleys move."""
    centre = complex(WIDTH_PX / 2, MARGIN_PX + params.BALL_BACK * LENGTH_PX)
    return _corners(centre, params.BALL_SIDE * LENGTH_PX)


def _valley_square(foot: Foot) -> Array:
    """Hangs the square from the midpoints of two rays, from the outer valleys to the contour."""
    inner, outer = (complex(*foot.valleys[at]) for at in (0, -1))
    line = (outer - inner) / abs(outer - inner)
    turns = np.exp(1j * np.radians(params.RAY_DEGREES))
    left = _halfway_out(foot.cover, inner, -line / turns[0])
    right = _halfway_out(foot.cover, outer, line * turns[1])
    return _corners((left + right) / 2 + 0.5j * (right - left), right - left)


def _corners(centre: complex, top_edge: complex) -> Array:
    """Returns a square's corners as x and y, clockwise from the top left. Points are x + iy."""
    corners = centre + top_edge / 2 * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    return np.column_stack([corners.real, corners.imag])


def _halfway_out(cover: Array, start: complex, direction: complex) -> complex:
    ray = start + direction * np.arange(WIDTH_PX // 2)
    y = np.clip(ray.imag, 0, cover.shape[0] - 1).astype(int)
    x = np.clip(ray.real, 0, cover.shape[1] - 1).astype(int)
    return complex(ray[np.flatnonzero(cover[y, x] > 0.5).max(initial=0) // 2])


def _ridges_and_points(region: Array, trace: Trace) -> tuple[Ridges, Array] | None:
    trace.picture("Region", lambda: region)
    ridges = enhance(region)
    if ridges is None:
        return None
    points = ridge_minutiae(ridges, trace)
    skin = params.LEAST_POINTS <= len(points) <= params.MOST_POINTS_AN_AREA * ridges.clear_area
    return (ridges, points) if skin else None


def _quality(ridges: Ridges) -> float:
    return min(ridges.clear_area / params.FULL_AREA, 1.0)
