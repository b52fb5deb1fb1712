"""Follows arms and legs outwards from their joints, and lays them straight.

Whatever is given for both sides has the right of the body frame first, then the left mirrored.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edged.traits.mmw_body.body import CROWN, FRAME, MIDLINE, STATURE
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_RAYS = 96


@dataclass(frozen=True)
class Limb:
    """Says where to seek a limb on the right of the body frame. Lengths are shares of stature."""

    joint: tuple[float, float]  # out from the midline, down from the crown
    degrees: tuple[float, float]  # outwards from straight down
    reach: tuple[float, float]  # from the joint
    half_width: float

    @cached_property
    def joint_px(self) -> tuple[float, float]:
        return MIDLINE + STATURE * self.joint[0], CROWN + STATURE * self.joint[1]

    @cached_property
    def radii_px(self) -> Array:
        return np.arange(*(STATURE * np.array(self.reach)))

    @cached_property
    def width_px(self) -> int:
        return 2 * round(self.half_width * STATURE) + 1

    @cached_property
    def bearings(self) -> Array:
        return np.radians(np.linspace(*self.degrees, _RAYS))

    @cached_property
    def fan(self) -> Array:
        """Returns flat pixel indices by side, radius and bearing, with 0 for out of bounds."""
        radii = self.radii_px[:, np.newaxis]
        x = np.rint(self.joint_px[0] + radii * np.sin(self.bearings))
        y = np.rint(self.joint_px[1] + radii * np.cos(self.bearings))
        within = (x > MIDLINE) & (x < FRAME[1]) & (y >= 0) & (y < FRAME[0])
        return np.asarray(within * (y * FRAME[1] + np.stack([x, 2 * MIDLINE - x])), np.uint32)


ARM = Limb(joint=(0.10, 0.20), degrees=(16, 192), reach=(0.10, 0.48), half_width=0.04)
LEG = Limb(joint=(0.05, 0.50), degrees=(-25, 32), reach=(0.06, 0.52), half_width=0.06)


def centre_lines(mask: Array, limb: Limb) -> Array:
    """Returns both sides' (x, y), a pixel apart. The bearing is a parabola in the distance."""
    normal, moments, tips = _parabola_sums(mask.ravel(), limb.fan, limb.radii_px, limb.bearings)
    return _along(np.linalg.solve(normal, moments), tips, limb.radii_px, limb.joint_px)


def straightened(image: Array, lines: Array, limb: Limb) -> Array:
    """Returns the image along both sides' centre lines, with a row for each of their points."""
    xs, ys = _across(lines, limb.width_px)
    return cv2.remap(image, xs, ys, cv2.INTER_LINEAR).reshape(2, -1, limb.width_px)


@kernel
def _parabola_sums(
    pixels: Array, fan: Array, radii: Array, bearings: Array
) -> tuple[Array, Array, Array]:
    """Returns each side's weighted least-squares equations, and the radius at which it ends."""
    normal, moments, tips = np.zeros((2, 3, 3)), np.zeros((2, 3, 1)), np.full(2, radii[-1])
    middle = (bearings[0] + bearings[-1]) / 2
    for side in range(2):
        for ring, radius in enumerate(radii):
            seen = rays = 0
            for ray in range(_RAYS):
                inside = pixels[fan[side, ring, ray]]
                seen += inside
                rays += inside * ray
            if seen:
                tips[side] = radius
            weight = seen + 1e-6  # a missing limb is given the middle of its fan
            turned = seen * bearings[0] + rays * (bearings[1] - bearings[0]) + 1e-6 * middle
            powers = 1.0, radius, radius * radius
            for i in range(3):
                moments[side, i, 0] += turned * radius * powers[i]
                for j in range(3):
                    normal[side, i, j] += weight * radius * powers[i] * powers[j]
    return normal, moments, tips


@kernel
def _along(parabolas: Array, tips: Array, radii: Array, joint: tuple[float, float]) -> Array:
    lines = np.empty((2, len(radii), 2))
    for side in range(2):
        level, slope, bend = parabolas[side, 0, 0], parabolas[side, 1, 0], parabolas[side, 2, 0]
        for ring, radius in enumerate(radii):
            covered = min(radius, tips[side])
            bearing = level + covered * (slope + covered * bend)
            lines[side, ring, 0] = joint[0] + radius * np.sin(bearing)
            lines[side, ring, 1] = joint[1] + radius * np.cos(bearing)
    return lines


@kernel
def _across(lines: Array, width: int) -> tuple[Array, Array]:
    """Returns points of the body frame at right angles to the lines, a row for each line point."""
    length = lines.shape[1]
    xs, ys = np.empty((2 * length, width), np.float32), np.empty((2 * length, width), np.float32)
    for side in range(2):
        line, outwards = lines[side], 1 - 2 * side
        for at in range(length):
            behind, ahead = max(at - 1, 0), min(at + 1, length - 1)
            dx, dy = line[ahead, 0] - line[behind, 0], line[ahead, 1] - line[behind, 1]
            step = np.sqrt(dx * dx + dy * dy)
            x, y, row = line[at, 0] - MIDLINE, line[at, 1], side * length + at
            for column in range(width):
                offset = (column - width // 2) / step
                xs[row, column] = MIDLINE + outwards * (x + offset * dy)
                ys[row, column] = y - offset * dx
    return xs, ys
