"""Draws marks on pictures, to explain a decision."""

from collections.abc import Iterable

import cv2
import numpy as np

from edged.vision.arrays import Array, to_bytes

Colour = tuple[int, int, int]
ORANGE: Colour = (255, 140, 0)
BLUE: Colour = (60, 160, 255)
GREEN: Colour = (70, 220, 110)


def canvas(image: Array) -> Array:
    """Returns an 8-bit RGB copy of the image to draw on."""
    if image.ndim == 3:
        return image.astype(np.uint8)
    return cv2.cvtColor(to_bytes(image), cv2.COLOR_GRAY2RGB)


def with_points(image: Array, points_xy: Array, colour: Colour = ORANGE) -> Array:
    picture = canvas(image)
    radius = max(2, max(picture.shape) // 150)
    for x, y in np.rint(points_xy).astype(int).tolist():
        cv2.circle(picture, (x, y), radius, colour, 1, cv2.LINE_AA)
    return picture


def with_lines(image: Array, lines_xy: Iterable[Array], colour: Colour = GREEN) -> Array:
    """Returns a copy of the image with the lines on it. Each is an (n, 2) run of points."""
    picture = canvas(image)
    runs = [np.rint(line).astype(np.int32) for line in lines_xy]
    cv2.polylines(picture, runs, False, colour, 1, cv2.LINE_AA)
    return picture
