"""Finds the line about which a pattern best matches its mirror image."""

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_FINER = 5  # the search grid is interpolated this many times


def mirror_line(
    detail: Array, columns: Array, rows: Array, tilts: Array, reach: int
) -> tuple[float, float]:
    """Returns the line's tilt, and by how many `columns` (up to `reach`) it lies to the right.

    `columns` and `rows` place the upright grid to compare on, from the middle of `detail`.
    """
    xs, ys = _tilted_grids(columns, rows, tilts, (detail.shape[1] - 1) / 2, (len(detail) - 1) / 2)
    upright = cv2.remap(detail, xs, ys, cv2.INTER_LINEAR).reshape(len(tilts), len(rows), -1)
    matches = _penalised(mirror_sums(upright, 2 * reach), len(columns))
    fine = cv2.resize(matches, None, fx=_FINER, fy=_FINER, interpolation=cv2.INTER_CUBIC)
    tilt, half = ((at - _FINER // 2) / _FINER for at in divmod(int(fine.argmax()), fine.shape[1]))
    return float(np.interp(tilt, np.arange(len(tilts)), tilts)), half / 2 - reach


@kernel
def mirror_sums(images: Array, reach: int) -> Array:
    """Returns each image's product with its mirror image about lines half a column apart."""
    width = images.shape[2]
    sums = np.zeros((len(images), 2 * reach + 1), np.float32)
    for image in range(len(images)):
        # Entry (i, j) pairs column i with column j, so each anti-diagonal is one mirror line.
        pairs = images[image].T @ images[image]
        for line in range(2 * reach + 1):
            both = width - 1 + line - reach
            for column in range(max(both - width + 1, 0), min(both + 1, width)):
                sums[image, line] += pairs[column, both - column]
    return sums


@kernel
def _tilted_grids(
    columns: Array, rows: Array, tilts: Array, x: float, y: float
) -> tuple[Array, Array]:
    """Returns the grid about (x, y) at each tilt, one below the other."""
    xs = np.empty((len(tilts) * len(rows), len(columns)), np.float32)
    ys = np.empty_like(xs)
    for tilt in range(len(tilts)):
        cos, sin = np.cos(tilts[tilt]), np.sin(tilts[tilt])
        for row in range(len(rows)):
            at, down = tilt * len(rows) + row, rows[row]
            for column in range(len(columns)):
                xs[at, column] = x + cos * columns[column] - sin * down
                ys[at, column] = y + sin * columns[column] + cos * down
    return xs, ys


@kernel
def _penalised(sums: Array, columns: int) -> Array:
    tilts, lines = sums.shape
    for tilt in range(tilts):
        for line in range(lines):
            extreme = (2 * tilt / (tilts - 1) - 1) ** 2 + (2 * line / (lines - 1) - 1) ** 2
            paired = columns - abs(line - lines // 2)  # fewer for a line to one side
            sums[tilt, line] *= (1 - params.MIRROR_PENALTY * extreme) / paired
    return sums
