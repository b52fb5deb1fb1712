"""Finds the rigid or similarity transform under which most of two sets of points coincide.

Points are (n, 2) as x and y, or (n, 3) with an angle in radians from x towards y. Inside, a
point is a complex number z, and a transform is the pair (a, b) of z -> az + b.

    candidate pairs -> guesses -> counted on a grid -> the best few refined -> pairs
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel

_REFINED = 6  # guesses; a rough count does not always put the right one first
_REFINEMENTS = 5  # rounds; each reaches further from the points that made the guess
_MOST_CELLS = 128  # along a side of the counting grid


class Limits(NamedTuple):
    """Bounds a match. Its fields must be floats, since another type compiles the kernels again."""

    distance: float  # between paired points, in the reference's units
    angle: float = math.pi  # between paired points' angles
    rotation: float = math.pi  # either way
    scale: float = 1.0  # the largest factor either way; 1 is rigid


@dataclass(frozen=True)
class PointMatch:
    pairs: Array  # (k, 2): an index into the probe and one into the reference, one to one
    matrix: Array  # (2, 3), from probe to reference, as cv2.warpAffine takes it
    errors: Array  # (k,): the distance that is left in each pair

    def move(self, points_xy: Array) -> Array:
        """Returns the points, moved from the probe's frame to the reference's."""
        moved: Array = points_xy[:, :2] @ self.matrix[:, :2].T + self.matrix[:, 2]
        return moved


def match_points(probe: Array, reference: Array, limits: Limits, candidates: Array) -> PointMatch:
    """Returns the best match, which has no pairs where nothing fits the limits.

    Every two of the (c, 2) index pairs in `candidates` make a guess, so give a few dozen.
    """
    ours, theirs = _as_complex(probe), _as_complex(reference)
    guesses = _guesses(ours[candidates[:, 0]], theirs[candidates[:, 1]], limits)
    pairs, a, b, errors = _best_match(ours, theirs, guesses, limits)
    matrix = np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])
    return PointMatch(pairs, matrix, errors)


def _as_complex(points: Array) -> Array:
    """Returns rows of position and unit heading. The heading is 0 where there are no angles."""
    rows = np.zeros((len(points), 2), complex)
    rows[:, 0] = points[:, 0] + 1j * points[:, 1]
    if points.shape[1] > 2:
        rows[:, 1] = np.exp(1j * points[:, 2])
    return rows


@kernel
def _square(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@kernel
def _agree(heading: complex, other: complex, least_cosine: float) -> bool:
    """Returns whether two directions of any length are close. A missing one agrees with all."""
    turn = heading * other.conjugate()
    return turn.real >= (least_cosine - 1e-9) * math.sqrt(_square(turn))


@kernel
def _bounded(a: complex, limits: Limits) -> complex:
    scale = min(max(abs(a), 1 / limits.scale), limits.scale)
    rotation = min(max(math.atan2(a.imag, a.real), -limits.rotation), limits.rotation)
    return complex(scale * math.cos(rotation), scale * math.sin(rotation))


@kernel
def _guess(ours: Array, theirs: Array, i: int, j: int, limits: Limits) -> tuple[complex, complex]:
    """Returns the (a, b) that takes our points i and j to theirs, or zeros if out of limits."""
    span, other = ours[j, 0] - ours[i, 0], theirs[j, 0] - theirs[i, 0]
    length, other_length = math.sqrt(_square(span)), math.sqrt(_square(other))
    shortest, longest = length / limits.scale, length * limits.scale
    if min(length, other_length) < limits.distance:
        return 0j, 0j
    if not shortest - limits.distance <= other_length <= longest + limits.distance:
        return 0j, 0j
    a = other * span.conjugate() * (1 / (length * length))
    if not _agree(a, 1 + 0j, math.cos(limits.rotation)):
        return 0j, 0j
    cosine = math.cos(limits.angle)
    if not _agree(a * ours[i, 1], theirs[i, 1], cosine):
        return 0j, 0j
    if not _agree(a * ours[j, 1], theirs[j, 1], cosine):
        return 0j, 0j
    a *= min(max(other_length, shortest), longest) / other_length
    return a, (theirs[i, 0] + theirs[j, 0] - a * (ours[i, 0] + ours[j, 0])) * 0.5


@kernel
def _guesses(ours: Array, theirs: Array, limits: Limits) -> Array:
    guesses = np.empty((len(ours) ** 2 // 2, 2), np.complex128)
    count = 0
    for j in range(len(ours)):
        for i in range(j):
            guesses[count, 0], guesses[count, 1] = _guess(ours, theirs, i, j, limits)
            count += guesses[count, 0] != 0
    return guesses[:count]


@kernel
def _index(theirs: Array, distance: float) -> tuple[Array, Array, complex, float]:
    """Returns a grid with a chain of the points that are within reach of each cell.

    That is each cell's first link, the links as (point, next link), and the corner and pitch.
    """
    left = right = theirs[0, 0].real
    top = bottom = theirs[0, 0].imag
    for z in theirs[:, 0]:
        left, right = min(left, z.real), max(right, z.real)
        top, bottom = min(top, z.imag), max(bottom, z.imag)
    pitch = max(2 * distance, max(right - left, bottom - top) / _MOST_CELLS)
    first = np.full((int((bottom - top) / pitch) + 2, int((right - left) / pitch) + 2), -1)
    links = np.empty((4 * len(theirs), 2), np.int64)
    for point, z in enumerate(theirs[:, 0]):
        for corner in range(4):
            row = int((z.imag - top) / pitch) + corner // 2
            column = int((z.real - left) / pitch) + corner % 2
            link = 4 * point + corner
            links[link, 0], links[link, 1] = point, first[row, column]
            first[row, column] = link
    return first, links, complex(left - pitch / 2, top - pitch / 2), pitch


@kernel
def _pair_up(
    ours: Array,
    theirs: Array,
    index: tuple[Array, Array, complex, float],
    a: complex,
    b: complex,
    limits: Limits,
    partners: Array,
    closeness: Array,
) -> float:
    """Gives each of their points the closest of ours that chose it, and sums the closeness.

    Closeness falls from 1 to 0 at the limit, so that a tight match beats a loose one.
    """
    first, links, corner, pitch = index
    cosine, reach = math.cos(limits.angle), limits.distance**2
    partners[:] = -1
    closeness[:] = 0
    for i in range(len(ours)):
        moved = a * ours[i, 0] + b
        cell = (moved - corner) * (1 / pitch)
        if not (0 <= cell.imag < first.shape[0] and 0 <= cell.real < first.shape[1]):
            continue
        link, nearest, best = first[int(cell.imag), int(cell.real)], 0, 0.0
        while link >= 0:
            k, link = links[link, 0], links[link, 1]
            close = 1 - _square(moved - theirs[k, 0]) / reach
            if close > best and _agree(a * ours[i, 1], theirs[k, 1], cosine):
                nearest, best = k, close
        if best > closeness[nearest]:
            partners[nearest], closeness[nearest] = i, best
    return float(closeness.sum())


@kernel
def _fit(ours: Array, theirs: Array, partners: Array, limits: Limits) -> tuple[complex, complex]:
    """Returns the least-squares transform over two pairs or more."""
    count, our_sum, their_sum, product, spread = 0, 0j, 0j, 0j, 0.0
    for k, i in enumerate(partners):
        if i >= 0:
            count += 1
            our_sum += ours[i, 0]
            their_sum += theirs[k, 0]
            product += theirs[k, 0] * ours[i, 0].conjugate()
            spread += _square(ours[i, 0])
    product -= their_sum * our_sum.conjugate() * (1 / count)
    a = _bounded(product * (1 / (spread - _square(our_sum) / count)), limits)
    return a, (their_sum - a * our_sum) * (1 / count)


@kernel
def _best_match(
    ours: Array, theirs: Array, guesses: Array, limits: Limits
) -> tuple[Array, complex, complex, Array]:
    if len(ours) == 0 or len(theirs) == 0 or len(guesses) == 0:
        return np.empty((0, 2), np.int64), 1 + 0j, 0j, np.empty(0)
    index = _index(theirs, limits.distance)
    partners, closeness = np.empty(len(theirs), np.int64), np.empty(len(theirs))
    counts = np.empty(len(guesses))
    for at in range(len(guesses)):
        a, b = guesses[at, 0], guesses[at, 1]
        counts[at] = _pair_up(ours, theirs, index, a, b, limits, partners, closeness)
    best, best_a, best_b = -1.0, 1 + 0j, 0j
    for _ in range(min(_REFINED, len(guesses))):
        at = int(counts.argmax())
        counts[at] = -1
        a, b, before = _bounded(guesses[at, 0], limits), guesses[at, 1], -1.0
        for _ in range(_REFINEMENTS):
            count = _pair_up(ours, theirs, index, a, b, limits, partners, closeness)
            if count > best:
                best, best_a, best_b = count, a, b
            if count <= max(before, 1):
                break
            before = count
            a, b = _fit(ours, theirs, partners, limits)
    _pair_up(ours, theirs, index, best_a, best_b, limits, partners, closeness)
    paired = np.flatnonzero(partners >= 0)
    pairs, errors = np.empty((len(paired), 2), np.int64), np.empty(len(paired))
    for at, k in enumerate(paired):
        pairs[at, 0], pairs[at, 1] = partners[k], k
        errors[at] = limits.distance * math.sqrt(max(1 - closeness[k], 0))
    return pairs, best_a, best_b, errors
