"""Points along the middles of the vessels, each with the vessel's direction there."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.retina.field import CENTRE_PX, RADIUS_PX, SIZE_PX, Field
from edged.traits.retina.valleys import find_valleys
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_LEAST_SALIENCE = 1.7  # in units of the local roughness
_LEAST_LENGTH_PX = 8  # noise and specks of dirt make shorter lines
_SURE_LENGTH_PX = 40  # a longer line is no more surely a vessel
_SPACING_PX = 4
_GLARE_RADII = 0.85  # beyond it, lines that follow the rim are reflections of the pupil
_GLARE_SINE = 0.3
_MOST_POINTS = 900


@dataclass(frozen=True)
class Centrelines:
    """The surest points first."""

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
    sureness = np.sqrt(points[:, 3] * line_salience * np.minimum(lengths, _SURE_LENGTH_PX))
    ranked = np.flatnonzero((lengths >= _LEAST_LENGTH_PX) & ~_follows_rim(points))
    ranked = ranked[np.argsort(-sureness[ranked])]
    kept = ranked[spread_out(points[ranked, :2], _SPACING_PX)][:_MOST_POINTS]
    return Centrelines(points[kept, :2], points[kept, 2], points[kept, 3], lengths[kept])


@kernel
def spread_out(xy: Array, spacing_px: int) -> Array:
    """Which points to keep so that none is nearer than the spacing to an earlier one."""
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
    follows: Array = (radius > _GLARE_RADII * RADIUS_PX) & (outwards < _GLARE_SINE * radius)
    return follows


@kernel
def _valley_floors(salience: Array, angles: Array) -> tuple[Array, Array]:
    """Where salience peaks across the line: a mask, and rows of x, y, angle and salience."""
    height, width = salience.shape
    floors = np.zeros((height, width), np.uint8)
    points = np.empty((height * width, 4), np.float32)
    count = 0
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            here = salience[y, x]
            if here < _LEAST_SALIENCE:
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
