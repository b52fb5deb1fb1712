"""Finds the endings and bifurcations of ridges, and describes them alike at any rotation."""

import cv2
import numpy as np

from edged.traits.footprint import parameters as params
from edged.traits.footprint.ridges import PERIOD_PX, Ridges
from edged.traits.trace import Trace
from edged.vision.arrays import Array, unit_length
from edged.vision.drawing import BLUE, ORANGE, with_lines, with_points
from edged.vision.minutiae import Minutiae, drop_close, find_minutiae
from edged.vision.regions import disc
from edged.vision.thinning import BIFURCATION, ENDING, prune, thin

_PLACES = np.concatenate([r * np.exp(2j * np.pi * np.arange(n) / n) for r, n in params.RINGS])


def ridge_minutiae(ridges: Ridges, trace: Trace) -> Array:
    """Returns the true minutiae as rows of x and y in periods, and the angle."""
    dark = (ridges.wave.real < 0) & ridges.mask
    skeleton = prune(thin(dark), round(params.SPUR * PERIOD_PX))
    found = find_minutiae(skeleton, round(params.TRACK * PERIOD_PX), (ENDING, BIFURCATION))
    inner = cv2.erode(ridges.mask.astype(np.uint8), disc(round(params.EDGE_MARGIN * PERIOD_PX)))
    true = drop_close(found.inside(inner), params.CLOSEST * PERIOD_PX)
    x, y = true.xy.astype(int).T
    # An ending points into its ridge and a fork between its arms: both to the added ridge.
    along = ridges.normals[y, x] + np.pi / 2
    angles = np.where(np.cos(true.angles - along) > 0, along, along - np.pi)
    trace.picture("Enhanced ridges", lambda: ridges.wave.real * ridges.mask)
    trace.picture("Endings (orange) and bifurcations (blue)", lambda: _drawn(skeleton, true))
    clearest = np.argsort(-ridges.clarity[y, x], kind="stable")[: params.MOST_POINTS]
    return np.column_stack([true.xy / PERIOD_PX, angles])[clearest].astype(np.float32)


def _drawn(skeleton: Array, minutiae: Minutiae) -> Array:
    picture = np.dstack([skeleton * 110] * 3)
    for kind, colour in ((ENDING, ORANGE), (BIFURCATION, BLUE)):
        some = minutiae.select(minutiae.kinds == kind)
        tips = some.xy + PERIOD_PX * np.column_stack([np.cos(some.angles), np.sin(some.angles)])
        picture = with_points(picture, some.xy, colour)
        picture = with_lines(picture, np.stack([some.xy, tips], axis=1), colour)
    return picture


def relative_poses(points: Array) -> tuple[Array, Array]:
    """Returns, in a row for each minutia, where the others lie as x + iy and how they turn."""
    centres, headings = _as_complex(points)
    angles = points[:, 2].astype(float)
    seen = (centres - centres[:, np.newaxis]) / headings[:, np.newaxis]
    return seen, angles - angles[:, np.newaxis]


def neighbours(points: Array) -> Array:
    """Returns a descriptor of each minutia that holds its neighbours' headings at fixed places."""
    seen, turns = relative_poses(points)
    near = (seen != 0) & (np.abs(seen) < params.RINGS[-1][0] + 3 * params.NEIGHBOUR_SPREAD)
    owner = np.nonzero(near)[0]
    distances = np.abs(seen[near][:, np.newaxis] - _PLACES)
    weights = np.exp(-0.5 * np.square(distances / params.NEIGHBOUR_SPREAD))
    sums = np.zeros((len(points), len(_PLACES)), complex)
    np.add.at(sums, owner, weights * np.exp(1j * turns[near])[:, np.newaxis])
    return unit_length(sums.view(float))


def neighbours_and_flow(points: Array, ridges: Ridges) -> Array:
    """Returns `neighbours`, and how far the ridges at each place turn from the minutia."""
    centres, headings = _as_complex(points)
    places = (centres[:, np.newaxis] + headings[:, np.newaxis] * _PLACES) * PERIOD_PX
    y = np.clip(places.imag, 0, ridges.mask.shape[0] - 1).astype(int)
    x = np.clip(places.real, 0, ridges.mask.shape[1] - 1).astype(int)
    doubled = -np.exp(2j * ridges.normals[y, x]) / np.square(headings[:, np.newaxis])
    turns = ((doubled - 1) * ridges.mask[y, x]).view(float)
    # Parallel ridges stay near zero: scaled up, their noise would pass for a pattern.
    turns /= np.sqrt(np.square(turns).sum(axis=1, keepdims=True) + 1)
    return np.hstack([neighbours(points), params.FLOW_WEIGHT * turns])


def _as_complex(points: Array) -> tuple[Array, Array]:
    x, y, angles = points.astype(float).T
    return x + 1j * y, np.exp(1j * angles)
