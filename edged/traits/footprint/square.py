"""Places the square of the sole whose ridges are read, in the upright picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.footprint import parameters as params
from edged.traits.footprint.foot import LENGTH_PX, MARGIN_PX, WIDTH_PX, Foot
from edged.vision.arrays import Array


@dataclass(frozen=True)
class Square:
    """Locates a square in the upright picture, with points as x + iy."""

    centre: complex
    top: complex  # the top edge, from left to right

    @property
    def corners(self) -> Array:
        """Returns the corners as x and y, clockwise from the top left."""
        corners = self.centre + self.top / 2 * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
        return np.column_stack([corners.real, corners.imag])

    def cut(self, grey: Array, foot: Foot) -> Array:
        """Cuts the square out at the camera's resolution, unmirrored as a close-up would be."""
        corners = foot.in_image(self.corners)[[1, 0, 3, 2] if foot.mirrored else [0, 1, 2, 3]]
        side = np.linalg.norm(corners[1] - corners[0])
        edges = (corners[[1, 3]] - corners[0]) / side
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        matrix = np.column_stack([edges.T, corners[0]])
        return cv2.warpAffine(grey, matrix, (round(side),) * 2, flags=flags)


def ball_square(foot: Foot) -> Square:
    """Places the square by the foot's axis, so it stays when toes close and their valleys move."""
    centre = complex(WIDTH_PX / 2, MARGIN_PX + params.BALL_BACK * LENGTH_PX)
    return Square(centre, params.BALL_SIDE * LENGTH_PX)


def valley_square(foot: Foot) -> Square:
    """Hangs the square from the midpoints of two rays, from the outer valleys to the contour."""
    inner, outer = (complex(*foot.valleys[at]) for at in (0, -1))
    line = (outer - inner) / abs(outer - inner)
    turns = np.exp(1j * np.radians(params.RAY_DEGREES))
    left = _halfway_out(foot.cover, inner, -line / turns[0])
    right = _halfway_out(foot.cover, outer, line * turns[1])
    return Square((left + right) / 2 + 0.5j * (right - left), right - left)


def _halfway_out(cover: Array, start: complex, direction: complex) -> complex:
    ray = start + direction * np.arange(WIDTH_PX // 2)
    y = np.clip(ray.imag, 0, cover.shape[0] - 1).astype(int)
    x = np.clip(ray.real, 0, cover.shape[1] - 1).astype(int)
    return complex(ray[np.flatnonzero(cover[y, x] > 0.5).max(initial=0) // 2])
