"""Describes where a head is in a frame, and takes upright views of it."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from edged.vision.arrays import Array


@dataclass(frozen=True)
class Pose:
    """Holds a head's middle, width and tilt in the frame."""

    x: float
    y: float
    width: float  # pixels
    tilt: float = 0.0  # radians, clockwise on the screen

    def moved(self, right: float, down: float) -> Self:
        """Returns the pose moved by so many head widths along the head's own axes."""
        step = complex(right, down) * self.width * cmath.exp(1j * self.tilt)
        return replace(self, x=self.x + step.real, y=self.y + step.imag)

    def square(self, widths: float) -> tuple[slice, slice]:
        """Returns the frame's rows and columns within so many head widths of the middle."""
        reach = widths * self.width
        rows, columns = (
            slice(max(int(at - reach), 0), int(at + reach) + 1) for at in (self.y, self.x)
        )
        return rows, columns

    def is_near(self, other: "Pose") -> bool:
        """Returns whether both poses are the same guess at a head."""
        narrow, wide = sorted((self.width, other.width))
        return math.hypot(self.x - other.x, self.y - other.y) < 0.25 * wide < 0.29 * narrow

    def view(self, image: Array, head_px: float, size: tuple[int, int], outside: float) -> Array:
        """Returns `size` (columns, rows) around the head, upright and `head_px` wide."""
        step = self.width / head_px
        # Sampling finely and then averaging keeps a large head's detail from aliasing.
        fine = min(math.ceil(step - 0.25), 8) or 1
        columns, rows = size[0] * fine, size[1] * fine
        turn = cmath.rect(step / fine, self.tilt)
        origin = complex(self.x, self.y) - turn * complex(columns - 1, rows - 1) / 2
        mapping = np.array(
            [[turn.real, -turn.imag, origin.real], [turn.imag, turn.real, origin.imag]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpAffine(image, mapping, (columns, rows), flags=flags, borderValue=(outside,))
        return cv2.resize(seen, size, interpolation=cv2.INTER_AREA) if fine > 1 else seen

    def outline(self) -> Array:
        """Returns a box around the face, to draw."""
        corners = [(-0.5, -0.6), (0.5, -0.6), (0.5, 0.8), (-0.5, 0.8), (-0.5, -0.6)]
        return np.array([(at.x, at.y) for at in (self.moved(*corner) for corner in corners)])
