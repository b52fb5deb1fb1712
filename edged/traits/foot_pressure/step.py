"""Brings a step to one place, direction, length and side."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.detail import clipping_quality
from edged.traits.foot_pressure import parameters as params
from edged.traits.foot_pressure.contact import NO_FOOT, contact_pressures
from edged.traits.trace import Trace
from edged.vision.arrays import Array

SHAPE = (48, 24)
LENGTH_PX = 42


@dataclass(frozen=True)
class Step:
    """Holds one step in the upright frame, and the measures of its quality."""

    image: Array  # compressed pressures of SHAPE, toes up and the big toe on the left
    mirrored: bool
    side_is_clear: bool
    length_cells: float
    toe_share: float  # of the force, on the foremost sixth
    unclipped: float  # a quality that falls from 1 as more cells are saturated


def upright_step(image: Array, cell_aspect: float, trace: Trace) -> Step:
    pressures = contact_pressures(image)
    trace.picture("pressures under the foot", lambda: pressures)
    rows, columns = np.nonzero(pressures)
    forces = pressures[rows, columns]
    cells = np.column_stack([columns, rows * cell_aspect]).astype(np.float32)
    middle, forward, length = _long_axis(cells)
    if length < params.LEAST_LENGTH_CELLS:
        raise Unusable(f"{NO_FOOT}, whose cells must be under 15 mm")
    axes = np.array([[-forward[1], forward[0]], forward])
    across, along = axes @ (cells - middle).T / length
    turn = 1 if _toe_likeness(cells, across, along) > _toe_likeness(cells, across, -along) else -1
    across, along = turn * across, turn * along
    _check_is_foot(cells, across, along, forces)
    _check_is_whole(pressures, length)
    # The toes and the ball slope back from the big toe.
    ahead = along > 0.05
    spread = np.cov(across[ahead], along[ahead], aweights=forces[ahead] ** 2)
    slope = spread[0, 1] / max(np.sqrt(spread[0, 0] * spread[1, 1]), 1e-12)
    mirrored = bool(slope > 0)

    cells_per_px = length / LENGTH_PX
    to_cells = turn * axes.T * (-1 if mirrored else 1, -1) * cells_per_px
    origin = middle - to_cells @ ((np.array(SHAPE[::-1]) - 1) / 2)
    placing = np.column_stack([to_cells, origin]) / [[1], [cell_aspect]]
    sigma = params.BLUR_PX * cells_per_px
    compressed, border = np.log1p(params.KNEE * pressures), cv2.BORDER_CONSTANT
    smooth = cv2.GaussianBlur(compressed, (0, 0), sigma, None, sigma / cell_aspect, border)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    upright = cv2.warpAffine(smooth, placing, SHAPE[::-1], flags=flags)
    trace.picture("upright", lambda: upright)
    toe_share = float(forces[along > 1 / 3].sum() / forces.sum())
    side_is_clear = bool(abs(slope) > params.CLEAR_SLOPE)
    return Step(upright, mirrored, side_is_clear, length, toe_share, clipping_quality(pressures))


def _long_axis(cells: Array) -> tuple[Array, Array, float]:
    """Returns the hull's middle, direction and length, which hold whether or not the arch lands."""
    moments = cv2.moments(cv2.convexHull(cells))
    if not moments["m00"]:
        raise Unusable(NO_FOOT)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    angle = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    direction = np.array([np.cos(angle), np.sin(angle)])
    along = (cells - centre) @ direction
    return centre + direction * (along.max() + along.min()) / 2, direction, float(np.ptp(along)) + 1


def _width(across: Array, chosen: Array) -> float:
    return float(np.ptp(across[chosen]))


def _solidity(cells: Array) -> float:
    """Returns the share of the cells' hull that is pressed."""
    hull = cv2.convexHull(cells)
    return len(cells) / (cv2.contourArea(hull) + cv2.arcLength(hull, closed=True) / 2 + 1)


def _toe_likeness(cells: Array, across: Array, along: Array) -> float:
    """Rates an end as the front, which is wide and has gaps; the heel is narrow and solid."""
    return _width(across, along > 0.1) / _solidity(cells[along > 0.25])


def _check_is_foot(cells: Array, across: Array, along: Array, forces: Array) -> None:
    light, heavy = np.percentile(forces, [10, 90])
    if heavy < params.LEAST_CONTRAST * light:
        raise Unusable("the image is too even to be pressures; give the mat's own readings")
    heel = along < -0.25
    if not (
        params.WIDTHS[0] < np.ptp(across) < params.WIDTHS[1]
        and params.HEEL_WIDTHS[0] < _width(across, heel) < params.HEEL_WIDTHS[1]
        and _solidity(cells[heel]) > params.LEAST_HEEL_SOLIDITY
        and _width(across, heel) < params.WIDEST_HEEL * _width(across, along > 0)
    ):
        raise Unusable("not the shape of one foot; put one whole bare foot on the mat, heel to toe")


def _check_is_whole(pressures: Array, length: float) -> None:
    edges = (pressures[0], pressures[-1], pressures[:, 0], pressures[:, -1])
    if max(np.count_nonzero(edge > 0.7) for edge in edges) > params.GREATEST_CUT * length:
        raise Unusable("the foot is partly off the mat; step on its middle")
