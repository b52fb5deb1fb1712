"""Points along the middles of the vessels, each with the vessel's direction there."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.retina.field import CENTRE_PX, RADIUS_PX, Field
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_SCALES_PX = (1.3, 2.4)  # twigs, trunks
_EDGE_PENALTY = 0.5  # of the slope: one side of a bright spot is not a vessel
_TEXTURE_PX = 61  # the neighbourhood whose roughness a vessel must stand out from
_LEAST_ROUGHNESS = 5e-4  # log brightness: the rounding noise of 8 bits, after smoothing
_LEAST_SALIENCE = 1.0  # in units of that roughness
_LEAST_LENGTH_PX = 8  # noise and specks of dirt make shorter lines
_SURE_LENGTH_PX = 40  # a longer line is no more surely a vessel
_SPACING_PX = 4
_GLARE_RADII = 0.85  # beyond it, lines that follow the rim are reflections of the pupil
_GLARE_SINE = 0.3
MOST_POINTS = 900


@dataclass(frozen=True)
class Centrelines:
    """The surest points first."""

    xy: Array
    angles: Array  # radians, 0 to π
    salience: Array
    lengths_px: Array  # of the unbroken line that each lies on


def find_centrelines(field: Field) -> Centrelines:
    blurred = np.stack([cv2.GaussianBlur(field.shade, (0, 0), scale) for scale in _SCALES_PX])
    depth, scale_of = _valley_depth(blurred, np.array(_SCALES_PX, np.float32))
    inside = field.inside.astype(np.float32)
    window = (_TEXTURE_PX, _TEXTURE_PX)
    roughness = cv2.blur(np.abs(depth) * inside, window) / (cv2.blur(inside, window) + 1e-6)
    salience = inside * depth / (roughness + np.float32(_LEAST_ROUGHNESS))
    floors, points = _valley_floors(blurred, scale_of, salience)

    _, lines = cv2.connectedComponents(floors)
    line_of = lines[floors > 0]
    lengths = np.bincount(line_of)[line_of]
    line_salience = np.bincount(line_of, points[:, 3])[line_of] / lengths
    sureness = np.sqrt(points[:, 3] * line_salience * np.minimum(lengths, _SURE_LENGTH_PX))
    ranked = np.flatnonzero((lengths >= _LEAST_LENGTH_PX) & ~_follows_rim(points))
    ranked = ranked[np.argsort(-sureness[ranked])]
    kept = ranked[spread_out(points[ranked, :2], _SPACING_PX)][:MOST_POINTS]
    return Centrelines(points[kept, :2], points[kept, 2], points[kept, 3], lengths[kept])


@kernel
def spread_out(xy: Array, spacing_px: int) -> Array:
    """Which points to keep so that none is nearer than the spacing to an earlier one."""
    kept = np.zeros(len(xy), np.bool_)
    side = int(2 * CENTRE_PX) + 2 * spacing_px + 1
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
def _derivatives(image: Array, y: int, x: int) -> tuple[float, float, float, float, float]:
    half = np.float32(0.5)
    left, right, up, down = image[y, x - 1], image[y, x + 1], image[y - 1, x], image[y + 1, x]
    twice = image[y, x] + image[y, x]
    skew = image[y + 1, x + 1] + image[y - 1, x - 1] - image[y + 1, x - 1] - image[y - 1, x + 1]
    xx, yy = left + right - twice, up + down - twice
    return half * (right - left), half * (down - up), xx, yy, half * half * skew


@kernel
def _valley_depth(blurred: Array, scales: Array) -> tuple[Array, Array]:
    """How much more the shade curves up across a line than it curves along it, at the best scale."""
    _, height, width = blurred.shape
    depth = np.zeros((height, width), np.float32)
    scale_of = np.zeros((height, width), np.uint8)
    half, penalty = np.float32(0.5), np.float32(_EDGE_PENALTY)
    for at, scale in enumerate(scales):
        image = blurred[at]
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                dx, dy, xx, yy, xy = _derivatives(image, y, x)
                mean, gap = half * (xx + yy), half * (xx - yy)
                spread = np.sqrt(gap * gap + xy * xy)
                curve = mean + spread - abs(mean - spread)
                here = scale * curve - penalty * np.sqrt(dx * dx + dy * dy) * (curve > 0)
                here = max(here, min(scale * curve, np.float32(0)))
                if at == 0 or here > depth[y, x]:
                    depth[y, x], scale_of[y, x] = here, at
    return depth, scale_of


@kernel
def _valley_floors(blurred: Array, scale_of: Array, salience: Array) -> tuple[Array, Array]:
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
            _, _, xx, yy, xy = _derivatives(blurred[scale_of[y, x]], y, x)
            step_x, step_y = (1, 0) if xx > yy else (0, 1)
            before, after = salience[y - step_y, x - step_x], salience[y + step_y, x + step_x]
            if here > before and here >= after:
                offset = 0.5 * (before - after) / (before + after - 2 * here)
                floors[y, x] = 1
                points[count, 0], points[count, 1] = x + offset * step_x, y + offset * step_y
                points[count, 2] = 0.5 * np.arctan2(2 * xy, xx - yy) + np.pi / 2
                points[count, 3] = here
                count += 1
    return floors, points[:count]
