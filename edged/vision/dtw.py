"""Dynamic time warping of one sequence against many.

Within one pair every cell waits for its neighbour, so it cannot be vectorised. Separate pairs are
independent: entries lie side by side in memory, and the compiler fills the processor's vector
lanes with them, whatever its instruction set.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel

_LANES = 32  # entries warped at once: several vector registers, and a band that stays in cache


@dataclass(frozen=True)
class PackedSequences:
    """Entries laid out for `dtw_distances`, to be compared with any number of probes."""

    count: int
    dimensions: int
    # For each length: its entries' positions, and the entries as (block, point, dimension, lane).
    groups: tuple[tuple[Array, Array], ...]


def pack_sequences(entries: Array | Sequence[Array]) -> PackedSequences:
    """Each entry is (points, dimensions) or (points,). Their lengths may differ."""
    if isinstance(entries, np.ndarray) and entries.size:
        stack = entries.reshape(*entries.shape[:2], -1)
        group = np.arange(len(stack)), _across_lanes(stack)
        return PackedSequences(len(stack), stack.shape[2], (group,))
    sequences = [_as_points(entry) for entry in entries]
    dimensions = {sequence.shape[1] for sequence in sequences}
    if len(dimensions) > 1:
        raise ValueError("the sequences differ in their number of dimensions")
    lengths = np.array([len(sequence) for sequence in sequences])
    groups = []
    for length in np.unique(lengths):
        positions = np.flatnonzero(lengths == length)
        groups.append((positions, _across_lanes(np.stack([sequences[at] for at in positions]))))
    return PackedSequences(len(sequences), max(dimensions, default=0), tuple(groups))


def dtw_distances(
    probe: Array, entries: Array | Sequence[Array] | PackedSequences, band: int | None = None
) -> Array:
    """For each entry, the root of the least sum of squared distances along a warping path.

    A point pairs only with points fewer than `band` steps from its own position (Sakoe and Chiba),
    plus the difference in length; a band of 1 gives the Euclidean distance. Values must be finite.
    """
    packed = entries if isinstance(entries, PackedSequences) else pack_sequences(entries)
    points = _as_points(probe)
    if packed.count and points.shape[1] != packed.dimensions:
        raise ValueError("the probe and the entries differ in their number of dimensions")
    if band is not None and band < 1:
        raise ValueError("the band must be at least 1")
    paired = np.zeros((len(points), _even(points.shape[1])), np.float32)
    paired[:, : points.shape[1]] = points
    first_two = paired[:, :2].copy()
    further = paired[:, 2:].copy() if points.shape[1] > 2 else None
    squares = np.empty(packed.count, np.float32)
    for positions, blocks in packed.groups:
        reach = band or max(len(points), blocks.shape[1])
        squares[positions] = _warp(first_two, further, blocks, reach).ravel()[: len(positions)]
    return np.sqrt(squares)


def _as_points(sequence: Array) -> Array:
    points = np.asarray(sequence, np.float32)
    if not points.size:
        raise ValueError("an empty sequence cannot be warped")
    return points.reshape(len(points), -1)


def _even(dimensions: int) -> int:
    """The kernel takes dimensions two at a time; a spare one holds zeros."""
    return dimensions + dimensions % 2


def _across_lanes(sequences: Array) -> Array:
    count, length, dimensions = sequences.shape
    blocks = np.zeros((-(-count // _LANES), length, _even(dimensions), _LANES), np.float32)
    for at, block in enumerate(blocks):
        members = sequences[at * _LANES : (at + 1) * _LANES]
        block[:, :dimensions, : len(members)] = members.transpose(1, 2, 0)
    return blocks


@kernel
def _warp(probe: Array, further: Array | None, blocks: Array, band: int) -> Array:
    """`probe` has the first two dimensions. With None for the others, their code compiles away."""
    rows = len(probe)
    _, columns, dimensions, _ = blocks.shape
    behind, ahead = band - 1 + max(rows - columns, 0), band + max(columns - rows, 0)
    totals = np.empty((len(blocks), _LANES), np.float32)
    # One row of the table is overwritten in place. It shares a buffer with the current cell's
    # neighbours and cost, at fixed offsets, so that the compiler can see that none overlap.
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    cells = np.empty((columns + 3) * _LANES, np.float32)
    left, diagonal, cost, row = 0, _LANES, 2 * _LANES, 3 * _LANES
    for at in range(len(blocks)):
        block = blocks[at].reshape(-1)
        cells[:] = np.inf
        cells[cost:row] = 0
        for i in range(rows):
            first, end = max(i - behind, 0), min(i + ahead, columns)
            border, before = np.float32(np.inf if i else 0), row + (first - 1) * _LANES
            for lane in range(_LANES):
                cells[left + lane] = np.inf
                cells[diagonal + lane] = cells[before + lane] if first else border
            x, y = probe[i, 0], probe[i, 1]
            for j in range(first, end):
                point = np.uint64(j * dimensions * _LANES)
                here = np.uint64(row + j * _LANES)
                if further is not None:
                    for k in range(2, dimensions, 2):
                        u, v = further[i, k - 2], further[i, k - 1]
                        pair = point + np.uint64(k * _LANES)
                        for lane in range(_LANES):
                            du = block[pair + np.uint64(lane)] - u
                            dv = block[pair + np.uint64(_LANES + lane)] - v
                            cells[cost + lane] += du * du + dv * dv
                for lane in range(_LANES):
                    dx = block[point + np.uint64(lane)] - x
                    dy = block[point + np.uint64(_LANES + lane)] - y
                    up = cells[here + np.uint64(lane)]
                    step = dx * dx + dy * dy
                    if further is not None:
                        step += cells[cost + lane]
                        cells[cost + lane] = 0
                    corner = cells[diagonal + lane]
                    # The left neighbour has only just been computed, so it is needed last.
                    down, along = step + (corner if corner < up else up), step + cells[left + lane]
                    total = down if down < along else along
                    cells[diagonal + lane] = up
                    cells[left + lane] = total
                    cells[here + np.uint64(lane)] = total
        totals[at] = cells[:_LANES]
    return totals
