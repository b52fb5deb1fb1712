"""Finds where a silhouette's crown is, which way it leans, and how tall it stands."""

import math

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.mmw_body import parameters as params
from edged.vision.arrays import Array
from edged.vision.jit import kernel
from edged.vision.regions import largest_region

_MOST_ROUNDS = 3
_SETTLED_PX = 0.5  # a smaller move leaves the midline on much the same pixels

NO_BODY = "the image shows no whole body standing upright and facing the scanner"

Point = tuple[float, float]


def find_axis(smooth: Array, mask: Array) -> tuple[Point, Point, float]:
    """Returns the crown, the direction from head to hips, and the stature."""
    left, highest, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = mask[highest : highest + height, left : left + width].view(np.uint8)
    areas = cv2.reduce(box, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).cumsum()
    middle = left + int(areas.searchsorted(areas[-1] / 2))
    # The feet of a turned body are at different distances, so one is drawn lower than the other.
    sides = (left, middle + 1), (middle, left + width)
    sole = sum(_last_row(smooth, mask, highest + height - 1, *side) for side in sides) / 2
    stature = _checked(sole - highest)
    head, hips = (float(middle), float(highest)), (float(middle), (highest + sole) / 2)
    for _ in range(_MOST_ROUNDS):
        top = _crown_row(smooth, head, hips, stature)
        stature, before = _checked(sole - top), head
        head = _centre(smooth, mask, head[0], top, stature, params.HEAD_DEPTHS, params.HEAD_REACH)
        hips = _centre(smooth, mask, hips[0], top, stature, params.HIP_DEPTHS, params.HIP_REACH)
        if math.dist(head, before) < _SETTLED_PX:
            break
    across, down = ((hips[at] - head[at]) / math.dist(head, hips) for at in (0, 1))
    if abs(across) > params.MOST_LEAN:
        raise Unusable(NO_BODY)
    return (head[0] + across * (top - head[1]) / down, top), (across, down), stature


def _checked(stature: float) -> float:
    if math.isnan(stature) or stature < params.LEAST_STATURE_PX:
        raise Unusable(NO_BODY)
    return stature


@kernel
def _last_row(smooth: Array, mask: Array, lowest: int, left: int, right: int) -> float:
    """Returns the row where a leg falls to half the body's level, ignoring a faint foot, or NaN."""
    below = 0.0
    for row in range(lowest, -1, -1):
        peak = 0.0
        for column in range(left, right):
            if mask[row, column]:
                peak = max(peak, smooth[row, column])
        if peak > 0.5:
            return row + (peak - 0.5) / (peak - below)
        below = peak
    return np.nan


@kernel
def _crown_row(smooth: Array, head: Point, hips: Point, height: float) -> float:
    """Returns the row where the body ends on the midline, or NaN; hands may be higher still."""
    reach = max(round(params.MIDLINE_REACH * height), 1)
    slope = (hips[0] - head[0]) / (hips[1] - head[1])
    along = np.zeros(len(smooth))
    for row in range(len(smooth)):
        midline = round(head[0] + slope * (row - head[1]))
        for column in range(midline - reach, midline + reach + 1):
            along[row] += smooth[row, min(max(column, 0), smooth.shape[1] - 1)] / (2 * reach + 1)
    first = -1
    for row in range(round(hips[1]) - 1, -1, -1):
        if along[row] > 0.25 and (first < 0 or first - row <= params.NECK_GAP * height):
            first = row
    if first < 0:
        return np.nan
    # The edge is at half the head's own level: in an active scan the head is dim.
    start = inside = max(first - reach, 0)
    half = along[start : first + max(round(params.HEAD_DEPTHS[1] * height / 2), 2)].max() / 2
    while along[inside] < half:
        inside += 1
    if inside == start:
        return float(start)
    return float(inside - (along[inside] - half) / (along[inside] - along[inside - 1]))


def _centre(
    smooth: Array,
    mask: Array,
    column: float,
    top: float,
    stature: float,
    depths: Point,
    reach: float,
) -> Point:
    """Returns the centre of mass across a box, at its middle row, without an arm that crosses."""
    upper, lower = (top + stature * depth for depth in depths)
    left, right = max(round(column - reach * stature), 0), round(column + reach * stature)
    rows = slice(round(upper), round(lower))
    across = _mean_column(smooth[rows], left, largest_region(mask[rows, left : right + 1]))
    if math.isnan(across):
        raise Unusable(NO_BODY)
    return left + across, (upper + lower) / 2


@kernel
def _mean_column(smooth: Array, left: int, region: Array) -> float:
    mass = moment = 0.0
    for row in range(len(region)):
        for column in range(region.shape[1]):
            if region[row, column]:
                weight = min(max(smooth[row, left + column], 0.0), 1.0)
                mass += weight
                moment += weight * column
    return moment / mass
