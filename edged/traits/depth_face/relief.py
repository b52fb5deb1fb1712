"""Holds a roundish surface as a square map of its distance from the origin, by direction.

The surface faces −z. A direction's column and row are its x and y, with −1 to 1 spread over the
map, so finding the surface beneath a point takes no search. NaN marks what is unknown.

Points are three float32 rows, of x, y and z, and a pose is a 3×4 matrix [R | t]. The kernels make
several plain passes over such rows, as those vectorise and one pass with look-ups does not.
"""

import cv2
import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel

# The rows of a survey: the moved point, its place on the map, its height above the surface, and
# the gradient of that height.
X, Y, Z, COLUMN, ROW, HEIGHT, ALONG_X, ALONG_Y, ALONG_Z = range(9)
SURVEY_ROWS = 9

_ZERO, _ONE, _NAN = np.float32(0), np.float32(1), np.float32(np.nan)


def directions(cells: int) -> Array:
    """Returns the unit vector of each cell, and NaN in the corners, which have none."""
    y, x = np.mgrid[-1 : 1 : cells * 1j, -1 : 1 : cells * 1j]
    forward = 1 - x * x - y * y
    z = -np.sqrt(np.where(forward > 0, forward, np.nan))
    return np.stack([x, y, z], axis=-1).astype(np.float32)


def as_points(places: Array) -> Array:
    """Returns three rows of x, y and z, from an array whose last axis holds those."""
    return np.ascontiguousarray(places.reshape(-1, 3).T, np.float32)


def surveyed(relief: Array, points: Array, pose: Array | None = None) -> Array:
    """Returns a new survey of the points: their places on the map and heights above it."""
    found = np.empty((SURVEY_ROWS, points.shape[1]), np.float32)
    survey(relief, points, np.eye(3, 4) if pose is None else pose, found)
    return found


def local_means(found: Array, values: Array, cells: int, blur_cells: float) -> tuple[Array, Array]:
    """Returns maps of the surveyed points' mean value around each cell, and of their count."""
    sums = np.zeros((cells, cells, 2), np.float32)
    scatter(found[COLUMN], found[ROW], values[np.newaxis], sums)
    total, count = cv2.split(cv2.GaussianBlur(sums, (0, 0), blur_cells))
    return total / np.where(count > 0, count, np.float32(np.nan)), count


@kernel
def survey(relief: Array, points: Array, pose: Array, found: Array) -> None:
    """Moves the points and fills in `found`. A point off the known surface has a NaN height."""
    move(points, pose, found)
    _place(len(relief), found)
    _look_up(relief, found)
    _interpolate(len(relief), found)


@kernel
def move(points: Array, pose: Array, moved: Array) -> None:
    for axis in range(3):
        a, b, c = np.float32(pose[axis, 0]), np.float32(pose[axis, 1]), np.float32(pose[axis, 2])
        shift = np.float32(pose[axis, 3])
        for at in range(points.shape[1]):
            moved[axis, at] = a * points[X, at] + b * points[Y, at] + c * points[Z, at] + shift


@kernel
def _place(cells: int, found: Array) -> None:
    """Finds each point's column and row. One off the map goes to the unused first corner."""
    last, middle = np.float32(cells - 1), np.float32((cells - 1) / 2)
    for at in range(found.shape[1]):
        x, y, z = found[X, at], found[Y, at], found[Z, at]
        scale = middle / np.sqrt(x * x + y * y + z * z)
        column, row = middle + x * scale, middle + y * scale
        inside = (z < 0) & (column >= 0) & (column < last) & (row >= 0) & (row < last)
        found[COLUMN, at], found[ROW, at] = column if inside else _ZERO, row if inside else _ZERO


@kernel
def _look_up(relief: Array, found: Array) -> None:
    """Puts the four cells around each point into the rows that will be computed from them."""
    flat, cells, step = relief.reshape(-1), np.uint64(len(relief)), np.uint64(1)
    for at in range(found.shape[1]):
        upper = np.uint32(found[ROW, at]) * cells + np.uint32(found[COLUMN, at])
        found[HEIGHT, at], found[ALONG_X, at] = flat[upper], flat[upper + step]
        found[ALONG_Y, at], found[ALONG_Z, at] = flat[upper + cells], flat[upper + cells + step]


@kernel
def _interpolate(cells: int, found: Array) -> None:
    middle = np.float32((cells - 1) / 2)
    for at in range(found.shape[1]):
        x, y, z = found[X, at], found[Y, at], found[Z, at]
        right = found[COLUMN, at] - np.floor(found[COLUMN, at])
        down = found[ROW, at] - np.floor(found[ROW, at])
        upper_slope = found[ALONG_X, at] - found[HEIGHT, at]
        lower_slope = found[ALONG_Z, at] - found[ALONG_Y, at]
        upper = found[HEIGHT, at] + right * upper_slope
        lower = found[ALONG_Y, at] + right * lower_slope
        radius = np.sqrt(x * x + y * y + z * z)
        inverse = _ONE / radius
        slope_x = (upper_slope + down * (lower_slope - upper_slope)) * middle * inverse
        slope_y = (lower - upper) * middle * inverse
        outward = (_ONE + (slope_x * x + slope_y * y) * inverse) * inverse
        is_placed = found[COLUMN, at] + found[ROW, at] > 0
        found[HEIGHT, at] = radius - upper - down * (lower - upper) if is_placed else _NAN
        found[ALONG_X, at], found[ALONG_Y, at] = outward * x - slope_x, outward * y - slope_y
        found[ALONG_Z, at] = outward * z


@kernel
def scatter(columns: Array, rows: Array, values: Array, sums: Array) -> None:
    """Shares each point among four cells: a layer of `sums` a row of values, and one to count."""
    layers = len(values)
    for at in range(len(columns)):
        if np.isnan(values[0, at]):
            continue
        left, top = np.uint32(columns[at]), np.uint32(rows[at])
        right, down = columns[at] - np.float32(left), rows[at] - np.float32(top)
        for layer in range(layers + 1):
            value = values[layer, at] if layer < layers else _ONE
            upper, lower = value - value * down, value * down
            sums[top, left, layer] += upper - upper * right
            sums[top, left + 1, layer] += upper * right
            sums[top + 1, left, layer] += lower - lower * right
            sums[top + 1, left + 1, layer] += lower * right
