"""A roundish surface as a square map of its distance from the origin, direction by direction.

The surface faces −z. A direction's column and row are its x and y, with −1 to 1 spread over the
map, so finding the surface beneath a point takes no search. NaN marks what is unknown.
"""

import cv2
import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel


def directions(cells: int) -> Array:
    """The unit vector of each cell; NaN in the corners, which stand for no direction."""
    y, x = np.mgrid[-1 : 1 : cells * 1j, -1 : 1 : cells * 1j]
    forward = 1 - x * x - y * y
    z = -np.sqrt(np.where(forward > 0, forward, np.nan))
    return np.stack([x, y, z], axis=-1).astype(np.float32)


def local_means(points: Array, values: Array, cells: int, blur_cells: float) -> tuple[Array, Array]:
    """Maps of the mean of the points' values around each direction, and of points a cell."""
    sums = np.zeros((cells, cells, 2), np.float32)
    _scatter(points.astype(np.float32), values.astype(np.float32), sums)
    total, count = cv2.split(cv2.GaussianBlur(sums, (0, 0), blur_cells))
    return total / np.where(count > 0, count, np.float32(np.nan)), count


@kernel
def heights_above(relief: Array, points: Array) -> Array:
    """How far each point lies outside the surface, along its own direction."""
    heights = np.empty(len(points), np.float32)
    for at in range(len(points)):
        heights[at] = beneath(relief, points[at, 0], points[at, 1], points[at, 2])[0]
    return heights


@kernel
def beneath(relief: Array, x: float, y: float, z: float) -> tuple[float, float, float, float]:
    """A point's height above the surface, and the gradient of that height in x, y and z."""
    radius, column, row = _place(len(relief), x, y, z)
    if not column >= 0:
        return np.nan, 0.0, 0.0, 0.0
    left, top = int(column), int(row)
    right, down = column - left, row - top
    upper_slope = relief[top, left + 1] - relief[top, left]
    lower_slope = relief[top + 1, left + 1] - relief[top + 1, left]
    upper = relief[top, left] + right * upper_slope
    lower = relief[top + 1, left] + right * lower_slope
    inverse = 1 / radius
    cells_a_unit = 0.5 * (len(relief) - 1) * inverse
    slope_x = (upper_slope + down * (lower_slope - upper_slope)) * cells_a_unit
    slope_y = (lower - upper) * cells_a_unit
    outward = (1 + (slope_x * x + slope_y * y) * inverse) * inverse
    height = radius - upper - down * (lower - upper)
    return height, outward * x - slope_x, outward * y - slope_y, outward * z


@kernel
def nearest_cell(cells: int, x: float, y: float, z: float) -> tuple[int, int]:
    """Row and column, for a point that has a height."""
    _, column, row = _place(cells, x, y, z)
    return int(row + 0.5), int(column + 0.5)


@kernel
def _place(cells: int, x: float, y: float, z: float) -> tuple[float, float, float]:
    """Radius, column and row. The column is negative unless four cells surround the point."""
    radius = np.sqrt(x * x + y * y + z * z)
    middle = 0.5 * (cells - 1)
    scale = middle / radius
    column, row = middle + x * scale, middle + y * scale
    inside = z < 0 and 0 <= column < cells - 1 and 0 <= row < cells - 1
    return radius, column if inside else -1.0, row


@kernel
def _scatter(points: Array, values: Array, sums: Array) -> None:
    for at in range(len(points)):
        _, column, row = _place(len(sums), points[at, 0], points[at, 1], points[at, 2])
        if column >= 0 and np.isfinite(values[at]):
            for top in range(int(row), int(row) + 2):
                for left in range(int(column), int(column) + 2):
                    share = (1 - abs(row - top)) * (1 - abs(column - left))
                    sums[top, left, 0] += share * values[at]
                    sums[top, left, 1] += share
