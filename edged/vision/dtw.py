"""Compares one sequence with many by dynamic time warping.

Within one pair every cell waits for its neighbour, so it cannot be vectorised. Separate pairs are
independent: entries lie side by side in memory, and the compiler fills the processor's vector
lanes with them, whatever its instruction set.
"""

import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel

_LANES = 32  # entries warped at once: several vector registers, and a band that stays in cache
_STRIP = 4  # rows of the table filled at once, so that most values never leave the registers


def dtw_distances(probe: Array, entries: Array, band: int | None = None) -> Array:
    """Returns for each entry the root of the least sum of squared distances along a warping path.

    A sequence is (points, dimensions) or (points,), and the entries are a stack of them. A point
    pairs only with points fewer than `band` steps from its own position (Sakoe and Chiba), plus
    the difference in length; a band of 1 gives the Euclidean distance. Values must be finite.
    """
    if not len(entries):
        return np.empty(0, np.float32)
    if not (probe.size and entries.size):
        raise ValueError("an empty sequence cannot be warped")
    points = probe.reshape(len(probe), -1)
    stack = np.ascontiguousarray(entries, np.float32).reshape(*entries.shape[:2], -1)
    (rows, dimensions), columns = points.shape, stack.shape[1]
    if dimensions != stack.shape[2]:
        raise ValueError("the probe and the entries differ in their number of dimensions")
    if band is not None and band < 1:
        raise ValueError("the band must be at least 1")
    # The kernel takes dimensions two at a time and rows a strip at a time; the spare hold zeros.
    planes = np.zeros((dimensions + dimensions % 2, rows + _STRIP), np.float32)
    planes[:dimensions, :rows] = points.T
    further = planes[2:] if dimensions > 2 else None
    return np.sqrt(_warp(planes, further, stack, min(band or rows + columns, rows + columns)))


@kernel
def _warp(probe: Array, further: Array | None, entries: Array, band: int) -> Array:
    """Returns each entry's least sum of squared distances along a warping path.

    `further` is the probe past two dimensions. With None, their code compiles away.
    """
    (count, columns, _), rows = entries.shape, probe.shape[1] - _STRIP
    behind, ahead = band - 1 + max(rows - columns, 0), band + max(columns - rows, 0)
    # A cell's penalty depends on its column less its row, and is infinite off the band.
    off_band, main = np.full(behind + ahead + 2 * _STRIP, np.inf, np.float32), behind + _STRIP
    off_band[_STRIP:-_STRIP] = 0
    totals, block = np.empty(count, np.float32), np.zeros(columns * len(probe) * _LANES, np.float32)
    # One row of the table is overwritten in place. It shares a buffer with the neighbours and
    # costs of the strip's current column, at fixed offsets, so the compiler sees no overlap.
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    lefts, costs, diagonal = 0, _STRIP * _LANES, 2 * _STRIP * _LANES
    row = diagonal + _LANES
    cells = np.empty(row + columns * _LANES, np.float32)
    for start in range(0, count, _LANES):
        members = entries[start : start + _LANES]
        _across_lanes(members, block)
        cells[:] = np.inf
        cells[costs:diagonal] = 0
        for i in range(0, rows, _STRIP):
            first, end = max(i - behind, 0), min(i + _STRIP - 1 + ahead, columns)
            border, before = np.float32(np.inf if i else 0), row + (first - 1) * _LANES
            cells[lefts:costs] = np.inf
            for lane in range(_LANES):
                cells[diagonal + lane] = cells[before + lane] if first else border
            xs, ys = _strip(probe[0], i), _strip(probe[1], i)
            for j in range(first, end):
                point = np.uint64(j * len(probe) * _LANES)
                here = np.uint64(row + j * _LANES)
                if further is not None:
                    for k in range(0, len(further), 2):
                        us, vs = _strip(further[k], i), _strip(further[k + 1], i)
                        pair = point + np.uint64((k + 2) * _LANES)
                        for lane in range(_LANES):
                            u = block[pair + np.uint64(lane)]
                            v = block[pair + np.uint64(_LANES + lane)]
                            for r in range(_STRIP):
                                du, dv = u - us[r], v - vs[r]
                                cells[costs + r * _LANES + lane] += du * du + dv * dv
                penalty = _strip(off_band, main + j - i - (_STRIP - 1))
                for lane in range(_LANES):
                    x = block[point + np.uint64(lane)]
                    y = block[point + np.uint64(_LANES + lane)]
                    up, corner = cells[here + np.uint64(lane)], cells[diagonal + lane]
                    cells[diagonal + lane] = up
                    for r in range(_STRIP):
                        dx, dy = x - xs[r], y - ys[r]
                        step = penalty[_STRIP - 1 - r] + dx * dx + dy * dy
                        if further is not None:
                            step += cells[costs + r * _LANES + lane]
                            cells[costs + r * _LANES + lane] = 0
                        left = cells[lefts + r * _LANES + lane]
                        # The cell above has only just been computed, so it is needed last.
                        beside = corner if corner < left else left
                        up, corner = step + (beside if beside < up else up), left
                        cells[lefts + r * _LANES + lane] = up
                    cells[here + np.uint64(lane)] = up
        last = lefts + (rows - 1) % _STRIP * _LANES
        for lane in range(len(members)):
            totals[start + lane] = cells[last + lane]
    return totals


@kernel
def _strip(values: Array, first: int) -> tuple[float, float, float, float]:
    at = np.uint64(first)
    return (
        values[at],
        values[at + np.uint64(1)],
        values[at + np.uint64(2)],
        values[at + np.uint64(3)],
    )


@kernel
def _across_lanes(members: Array, block: Array) -> None:
    """Lays entries out as (point, dimension, lane), with an even number of dimensions."""
    count, points, dimensions = members.shape
    values, stride = members.reshape(-1), np.uint64(points * dimensions)
    for point in range(points):
        for k in range(dimensions):
            source = np.uint64(point * dimensions + k)
            target = np.uint64((point * (dimensions + dimensions % 2) + k) * _LANES)
            for lane in range(count):
                block[target + np.uint64(lane)] = values[source + np.uint64(lane) * stride]
