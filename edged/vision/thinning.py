"""Thins masks to lines one pixel wide, and finds how those end and meet.

A pixel's eight neighbours are the bits of one byte, its ring, anticlockwise from the east.
"""

import cv2
import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel

ENDING, LINE, BIFURCATION, CROSSING = 1, 2, 3, 4  # crossing numbers

_DX = np.array([1, 1, 0, -1, -1, -1, 0, 1])
_DY = np.array([0, -1, -1, -1, 0, 1, 1, 1])
_RING_WEIGHTS = np.array([[8, 4, 2], [16, 0, 1], [32, 64, 128]], np.float32)
_BITS = (np.arange(256)[:, np.newaxis] >> np.arange(8)) & 1 > 0
_RUNS = (_BITS & ~np.roll(_BITS, 1, axis=1)).sum(axis=1).astype(np.uint8)


def _removable(bits: Array) -> Array:
    """Returns for each ring whether a pass from one side removes its pixel (Guo and Hall, 1989)."""
    sides, corners = bits[:, 0::2], bits[:, 1::2]
    next_sides = np.roll(sides, -1, axis=1)
    stays_connected = (~sides & (corners | next_sides)).sum(axis=1) == 1
    pairs = np.minimum((sides | corners).sum(axis=1), (corners | next_sides).sum(axis=1))
    sheltered = (bits[:, 1] | bits[:, 2] | ~bits[:, 7]) & bits[:, 0]
    removable: Array = stays_connected & (pairs >= 2) & (pairs <= 3) & ~sheltered
    return removable


_REMOVABLE = np.stack([_removable(_BITS), _removable(np.roll(_BITS, 4, axis=1))])


def thin(mask: Array) -> Array:
    """Returns the boolean skeleton of a mask, with the same connections."""
    pixels = _framed(mask)
    _peel(pixels.ravel(), pixels.shape[1])
    return pixels[1:-1, 1:-1] > 0


def crossing_numbers(skeleton: Array) -> Array:
    """Returns how many lines leave each pixel, which is 0 off the skeleton and at a lone dot."""
    pixels = _framed(skeleton)
    runs: Array = cv2.LUT(cv2.filter2D(pixels, -1, _RING_WEIGHTS), _RUNS) * pixels
    return runs[1:-1, 1:-1]


def prune(skeleton: Array, length: int) -> Array:
    """Returns the skeleton without spurs and loose pieces of up to `length` pixels.

    Longer lines keep their ends.
    """
    pixels = _framed(skeleton)
    kept = _cut_spurs(pixels.ravel(), pixels.shape[1], length).reshape(pixels.shape)
    return thin(kept[1:-1, 1:-1])  # a spur's root may be left as a bump


def branch_ends(skeleton: Array, points_xy: Array, length: int) -> Array:
    """Returns where each line from each point is after `length` pixels, or ends or forks.

    The result is (points, 4, 2) as x and y, and NaN where a point has fewer than four lines.
    """
    pixels = _framed(skeleton)
    width = pixels.shape[1]
    starts = (points_xy.astype(np.int64) + 1) @ np.array([1, width])
    ends = _follow_all(pixels.ravel(), width, starts, length)
    ends_xy = np.stack([ends % width, ends // width], axis=-1) - 1.0
    return np.where(ends[..., np.newaxis] < 0, np.nan, ends_xy)


def _framed(mask: Array) -> Array:
    """Returns a copy with an empty border, so that every set pixel has a ring."""
    pixels = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), np.uint8)
    pixels[1:-1, 1:-1] = mask != 0
    return pixels


@kernel
def _ring(pixels: Array, width: int, at: int) -> int:
    ring = 0
    for side in range(8):
        ring |= pixels[at + _DY[side] * width + _DX[side]] << side
    return ring


@kernel
def _peel(pixels: Array, width: int) -> None:
    left = np.flatnonzero(pixels)
    removable = np.empty_like(left)
    count, side, idle_passes = len(left), 0, 0
    while idle_passes < 2:
        kept = removed = 0
        for at in left[:count]:
            if _REMOVABLE[side, _ring(pixels, width, at)]:
                removable[removed] = at
                removed += 1
            else:
                left[kept] = at
                kept += 1
        for at in removable[:removed]:
            pixels[at] = 0
        count, side = kept, 1 - side
        idle_passes = 0 if removed else idle_passes + 1


@kernel
def _exit(ring: int, after: int) -> int:
    """Returns the side by which the next line leaves, anticlockwise past the one at `after`."""
    side = after
    while ring >> side & 1:
        side = (side + 1) % 8
    while not ring >> side & 1:
        side = (side + 1) % 8
    following = (side + 1) % 8
    return following if side % 2 and ring >> following & 1 else side  # never cut a corner


@kernel
def _follow(pixels: Array, width: int, at: int, side: int, path: Array) -> int:
    """Fills `path` with the pixels after `at`, up to an ending or a fork, and counts them."""
    for step in range(len(path)):
        at += _DY[side] * width + _DX[side]
        path[step] = at
        ring = _ring(pixels, width, at)
        if _RUNS[ring] != LINE:
            return step + 1
        side = _exit(ring, (side + 4) % 8)
    return len(path)


@kernel
def _follow_all(pixels: Array, width: int, starts: Array, length: int) -> Array:
    ends = np.full((len(starts), CROSSING), -1)
    path = np.empty(max(length, 1), np.int64)
    for point, at in enumerate(starts):
        ring, side = _ring(pixels, width, at), 0
        for line in range(_RUNS[ring]):
            side = _exit(ring, side)
            ends[point, line] = path[_follow(pixels, width, at, side, path) - 1]
    return ends


@kernel
def _cut_spurs(pixels: Array, width: int, length: int) -> Array:
    kept = pixels.copy()
    if length < 1:
        return kept
    path = np.empty(length, np.int64)
    for at in range(len(pixels)):
        if not pixels[at]:
            continue
        ring = _ring(pixels, width, at)
        if ring == 0:
            kept[at] = 0
        elif _RUNS[ring] == ENDING:
            steps = _follow(pixels, width, at, _exit(ring, 0), path)
            reached = _RUNS[_ring(pixels, width, path[steps - 1])]
            # The far end of a loose piece goes when the piece is followed from there.
            if reached > LINE or (reached == ENDING and steps < length):
                kept[at] = 0
                kept[path[: steps - 1]] = 0
    return kept
