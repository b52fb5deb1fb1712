"""Lays one vessel tree exactly over another, and measures how far beyond chance they coincide.

The retina is curved, so a change of gaze is a quadratic warp of the photograph. A warp is two rows
of coefficients of 1, x, y, x², xy and y², with x and y in field radii, and gives pixels.
"""

import numpy as np

from edged.traits.retina import parameters as params
from edged.traits.retina.field import CENTRE_PX, RADIUS_PX, SIZE_PX
from edged.vision.arrays import Array
from edged.vision.jit import kernel
from edged.vision.least_squares import normal_equations, solve


@kernel
def nearest_map(points: Array) -> Array:
    """Returns, for each pixel of the field, the nearest point within reach, or −1."""
    nearest = np.full((SIZE_PX, SIZE_PX), -1, np.int16)
    squares = np.full((SIZE_PX, SIZE_PX), params.PARTNER_REACH_PX**2 + 1, np.int16)
    for at in range(len(points)):
        x, y = int(points[at, 0] + CENTRE_PX + 0.5), int(points[at, 1] + CENTRE_PX + 0.5)
        reach = params.PARTNER_REACH_PX
        for row in range(max(y - reach, 0), min(y + reach + 1, SIZE_PX)):
            for column in range(max(x - reach, 0), min(x + reach + 1, SIZE_PX)):
                square = (row - y) ** 2 + (column - x) ** 2
                if square < squares[row, column]:
                    squares[row, column], nearest[row, column] = square, at
    return nearest


@kernel
def _terms(points: Array, at: int) -> tuple[float, float, float, float, float, float]:
    x, y = points[at, 0] / RADIUS_PX, points[at, 1] / RADIUS_PX
    return 1.0, x, y, x * x, x * y, y * y


@kernel
def pair_up(points: Array, warp: Array, probe: Array, nearest: Array) -> tuple[Array, Array, int]:
    """Returns each point's partner and signed gap, and how many fall in the probe's field.

    A partner is a point on a parallel vessel of the probe, or −1.
    """
    partners = np.full(len(points), -1, np.int16)
    gaps = np.zeros(len(points), np.float32)
    cos, sin = (warp[0, 1] + warp[1, 2]) / 2, (warp[1, 1] - warp[0, 2]) / 2
    least_along = params.PARALLEL_COSINE * np.hypot(cos, sin)
    overlap = 0
    for at in range(len(points)):
        terms = _terms(points, at)
        x = y = 0.0
        for term in range(6):
            x += warp[0, term] * terms[term]
            y += warp[1, term] * terms[term]
        if not x * x + y * y < RADIUS_PX**2:
            continue
        overlap += 1
        other = nearest[int(y + CENTRE_PX + 0.5), int(x + CENTRE_PX + 0.5)]
        if other >= 0:
            dx, dy = points[at, 2], points[at, 3]
            along_x, along_y = probe[other, 2], probe[other, 3]
            if abs((cos * dx - sin * dy) * along_x + (sin * dx + cos * dy) * along_y) > least_along:
                partners[at] = other
                gaps[at] = (y - probe[other, 1]) * along_x - (x - probe[other, 0]) * along_y
    return partners, gaps, overlap


@kernel
def fit_warp(points: Array, pose: Array, probe: Array, nearest: Array) -> Array:
    """Slides the points onto the probe's vessels, from a pose of turn, x and y."""
    cos, sin = RADIUS_PX * np.cos(pose[0]), RADIUS_PX * np.sin(pose[0])
    start = np.array([pose[1], cos, -sin, 0, 0, 0, pose[2], sin, cos, 0, 0, 0])
    # The vote measured the shift in the middle of the overlap; it shrinks away from there.
    x, y = -pose[1] / (2 * RADIUS_PX), -pose[2] / (2 * RADIUS_PX)
    constant = x * x + y * y - params.MEAN_SQUARE_RADIUS
    bow = -params.CURVATURE * np.array([constant, -2 * x, -2 * y, 1, 0, 1])
    start[:6] += pose[1] * bow
    start[6:] += pose[2] * bow
    warp = start.copy()
    slopes = np.empty((13, len(points)), np.float32)
    equations = np.empty((12, 13))
    for tolerance in params.TOLERANCES_PX:
        partners, gaps, _ = pair_up(points, warp.reshape(2, 6), probe, nearest)
        count = 0
        for at in range(len(points)):
            if partners[at] >= 0 and abs(gaps[at]) < tolerance:
                weight = (1 - (gaps[at] / tolerance) ** 2) / tolerance  # Tukey's biweight
                terms = _terms(points, at)
                for term in range(6):
                    slopes[term, count] = -weight * probe[partners[at], 3] * terms[term]
                    slopes[6 + term, count] = weight * probe[partners[at], 2] * terms[term]
                slopes[12, count] = weight * gaps[at]
                count += 1
        normal_equations(slopes, count, equations)
        for row in range(12):
            stiffness = params.FREEDOM_PX[row % 6] ** -2
            equations[row, row] += stiffness
            equations[row, 12] += stiffness * (warp[row] - start[row])
        warp -= solve(equations)
    return warp.reshape(2, 6)


@kernel
def closeness(gaps: Array) -> Array:
    """Returns 1 for a point on its partner's vessel, falling to 0 beside it."""
    near: Array = np.maximum(1 - (gaps / np.float32(params.COINCIDENT_PX)) ** 2, 0)
    return near


@kernel
def match_score(points: Array, warp: Array, probe: Array, nearest: Array) -> float:
    """Counts the points on the probe's vessels beyond chance, in units of chance's spread.

    Everyone's vessels run roughly the same way, so chance is counted from this very pair,
    by the number of parallel vessels that are merely within reach.
    """
    partners, gaps, overlap = pair_up(points, warp, probe, nearest)
    moved = unmoved = 0.0
    for at, close in enumerate(closeness(gaps)):
        other = partners[at]
        if other >= 0:
            dx, dy = probe[other, 0] - points[at, 0], probe[other, 1] - points[at, 1]
            if dx * dx + dy * dy < params.UNMOVED_PX**2:
                unmoved += close - params.CHANCE_CLOSENESS
            else:
                moved += close - params.CHANCE_CLOSENESS
    beyond_chance = moved + max(unmoved - params.LENS_ALLOWANCE * (1 - params.CHANCE_CLOSENESS), 0)
    return float(beyond_chance / np.sqrt(overlap + params.LEAST_OVERLAP))
