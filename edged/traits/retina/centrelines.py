"""Finds points along the middles of the vessels, each with the vessel's direction there.

Vessels are dark valleys, which filters drawn out along each direction bring out.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.retina import parameters as params
from edged.traits.retina.field import CENTRE_PX, RADIUS_PX, SIZE_PX, Field
from edged.traits.retina.valleys import find_valleys
from edged.vision.arrays import Array
from edged.vision.jit import kernel


@dataclass(frozen=True)
class Centrelines:
    """Holds the points on a photograph's vessels, the most confident first."""

    xy: Array
    angles: Array  # radians, 0 to π
    salience: Array
    lengths_px: Array  # of the unbroken line that each lies on


def find_centrelines(field: Field) -> Centrelines:
    floors, points = _valley_floors(*find_valleys(field))
    _, lines = cv2.connectedComponents(floors)
    line_of: Array = lines[floors > 0]
    lengths = np.bincount(line_of)[line_of]
    line_salience = np.bincount(line_of, points[:, 3])[line_of] / lengths
    sureness = np.sqrt(points[:, 3] * line_salience * np.minimum(lengths, params.SURE_LENGTH_PX))
    ranked = np.flatnonzero((lengths >= params.LEAST_LENGTH_PX) & ~_follows_rim(points))
    ranked = ranked[np.argsort(-sureness[ranked])]
    kept = ranked[spread_out(points[ranked, :2], params.POINT_SPACING_PX)][: params.MOST_POINTS]
    return Centrelines(points[kept, :2], points[kept, 2], points[kept, 3], lengths[kept])


@kernel
def spread_out(xy: Array, spacing_px: int) -> Array:
    """Returns which points to keep so that none is within the spacing of an earlier one."""
    kept = np.zeros(len(xy), np.bool_)
    side = SIZE_PX + 2 * spacing_px
    taken = np.zeros((side, side), np.bool_)
    for at in range(len(xy)):
        x, y = int(xy[at, 0]), int(xy[at, 1])
        if not taken[y + spacing_px, x + spacing_px]:
            kept[at] = True
            taken[y + 1 : y + 2 * spacing_px, x + 1 : x + 2 * spacing_px] = True
    return kept


def _follows_rim(points: Array) -> Array:
    x, y = (points[:, :2] - CENTRE_PX).T
    radius = np.hypot(x, y)
    outwards = np.abs(x * np.cos(points[:, 2]) + y * np.sin(points[:, 2]))
    follows: Array = (radius > params.GLARE_RADII * RADIUS_PX) & (
        outwards < params.GLARE_SINE * radius
    )
    return follows


@kernel
def _valley_floors(salience: Array, angles: Array) -> tuple[Array, Array]:
    """Returns where salience peaks across a line: a mask, and rows of x, y, angle, salience."""
    height, width = salience.shape
    floors = np.zeros((height, width), np.uint8)
    points = np.empty((height * width, 4), np.float32)
    count = 0
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            here = salience[y, x]
            if here < params.LEAST_SALIENCE:
                continue
            step_x, step_y = (1, 0) if abs(angles[y, x] - np.pi / 2) < np.pi / 4 else (0, 1)
            before, after = salience[y - step_y, x - step_x], salience[y + step_y, x + step_x]
            if here > before and here >= after:
                offset = 0.5 * (before - after) / (before + after - 2 * here)
                floors[y, x] = 1
                points[count, 0], points[count, 1] = x + offset * step_x, y + offset * step_y
                points[count, 2], points[count, 3] = angles[y, x], here
                count += 1
    return floors, points[:count]
