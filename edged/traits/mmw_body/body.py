"""The body of a scan, stood upright in a frame of its own, at a standard stature."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.mmw_body.contrast import Contrast, measure_contrast
from edged.traits.mmw_body.silhouette import find_silhouette
from edged.vision.arrays import Array
from edged.vision.regions import largest_region

# The body frame, in its own pixels. It has room for arms that are raised or held straight out.
STATURE = 256
CROWN = 80
MIDLINE = 144
_FRAME = (2 * MIDLINE + 1, CROWN + STATURE + 16)

# As shares of stature.
_HEAD = (0.02, 0.11)  # depths under the crown
_HIPS = (0.36, 0.52)
_HEAD_REACH, _HIP_REACH = 0.07, 0.15  # from the midline
_MIDLINE_REACH = 0.015  # raised hands do not come this close
_NECK_GAP = 0.07  # the longest dark stretch between chest and crown
_MARGIN = 0.12  # of background kept around a cropped body
_MOST_LEAN = 0.2  # radians
_LEAST_STATURE_PX = 48

NO_BODY = "the image shows no whole body standing upright and facing the scanner"


@dataclass(frozen=True)
class Body:
    image: Array  # 0 on the background, about 1 on the body
    mask: Array
    stature_px: float  # in the scan
    noise: float
    cut_off: bool  # the head reaches the edge of the scan


def find_body(scan: Array) -> Body:
    contrast, mask = _segment(scan)
    if contrast.scan_px > 1:  # a large frame was shrunk: look again, closer
        contrast, mask = _segment(scan[_box(contrast, mask)])
    crown, down, stature = _axis(contrast, mask)
    step = stature / STATURE
    axes = step * np.array([[down[1], down[0]], [-down[0], down[1]]])
    to_scan = np.column_stack([axes, crown - axes @ (MIDLINE, CROWN)])

    def upright(image: Array) -> Array:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image.astype(np.float32), to_scan, _FRAME, flags=flags)

    return Body(
        upright(contrast.sharp),
        upright(mask) > 0.5,
        stature * contrast.scan_px,
        contrast.noise,
        cut_off=bool(crown[1] < 1),
    )


def body_box(scan: Array) -> tuple[slice, slice]:
    """The rows and columns of the scan that hold the body, with enough background around it."""
    return _box(*_segment(scan))


def rows_between(top: float, bottom: float) -> slice:
    """Rows of the body frame, from depths under the crown as shares of stature."""
    return slice(CROWN + round(top * STATURE), CROWN + round(bottom * STATURE))


def _segment(scan: Array) -> tuple[Contrast, Array]:
    contrast = measure_contrast(scan)
    return contrast, find_silhouette(contrast)


def _box(contrast: Contrast, mask: Array) -> tuple[slice, slice]:
    x, y, width, height = contrast.scan_px * np.array(cv2.boundingRect(mask.astype(np.uint8)))
    margin = _MARGIN * height
    rows = slice(max(round(y - margin), 0), round(y + height + margin))
    return rows, slice(max(round(x - margin), 0), round(x + width + margin))


def _axis(contrast: Contrast, mask: Array) -> tuple[Array, Array, float]:
    """The crown, the direction from head to hips, and the stature."""
    ys, xs = np.nonzero(mask)
    top, middle = float(ys[0]), int(np.median(xs))
    # The feet of a turned body are at different distances, so one is drawn lower than the other.
    lit = contrast.smooth * mask
    sole = (_last_row(lit[:, : middle + 1]) + _last_row(lit[:, middle:])) / 2
    if sole - top < _LEAST_STATURE_PX:
        raise Unusable(NO_BODY)
    head = np.array([middle, top])
    hips = np.array([head[0], (top + sole) / 2])
    weights = np.clip(lit, 0, 1)
    for _ in range(3):
        slope = (hips[0] - head[0]) / (hips[1] - head[1])
        columns = head[0] + slope * (np.arange(len(mask)) - head[1])
        top = _crown_row(contrast.smooth, columns, round(hips[1]), sole - top)
        stature = sole - top
        if stature < _LEAST_STATURE_PX:
            raise Unusable(NO_BODY)
        head = _centre(weights, head[0], top + stature * np.array(_HEAD), _HEAD_REACH * stature)
        hips = _centre(weights, hips[0], top + stature * np.array(_HIPS), _HIP_REACH * stature)
    down = (hips - head) / np.linalg.norm(hips - head)
    if abs(down[0]) > _MOST_LEAN:
        raise Unusable(NO_BODY)
    return head + down * (top - head[1]) / down[1], down, stature


def _last_row(lit: Array) -> float:
    """Where a leg falls to half the body's level, whether or not a faint foot follows."""
    peaks = np.append(lit.max(axis=1), 0)
    rows = np.flatnonzero(peaks > 0.5)
    if not rows.size:
        raise Unusable(NO_BODY)
    last = rows[-1]
    return float(last + (peaks[last] - 0.5) / (peaks[last] - peaks[last + 1]))


def _crown_row(smooth: Array, midline: Array, hip_row: int, height: float) -> float:
    """Where the body ends on the way up the midline; hands may be higher still."""
    reach = max(round(_MIDLINE_REACH * height), 1)
    columns = np.rint(midline).astype(int)[:, np.newaxis] + np.arange(-reach, reach + 1)
    along = np.take_along_axis(smooth, columns.clip(0, smooth.shape[1] - 1), axis=1).mean(axis=1)
    lit = np.flatnonzero(along[:hip_row] > 0.25)
    if not lit.size:
        raise Unusable(NO_BODY)
    gaps = np.flatnonzero(np.diff(lit) > _NECK_GAP * height)
    first = lit[gaps[-1] + 1] if gaps.size else lit[0]
    # The edge is at half the head's own level: in an active scan the head is dim.
    start = max(first - reach, 0)
    head = along[start : first + max(round(_HEAD[1] * height / 2), 2)]
    half = head.max() / 2
    inside = int(np.argmax(head >= half))
    if not inside:
        return float(start)
    return float(start + inside - (head[inside] - half) / (head[inside] - head[inside - 1]))


def _centre(weights: Array, column: float, rows: Array, reach: float) -> Array:
    """The centre of mass across a box, at its middle row, without an arm that passes through."""
    left = max(round(column - reach), 0)
    box = weights[max(round(rows[0]), 0) : round(rows[1]), left : round(column + reach) + 1]
    if not box.any():
        raise Unusable(NO_BODY)
    profile = (box * largest_region(box > 0)).sum(axis=0)
    return np.array([left + profile @ np.arange(len(profile)) / profile.sum(), rows.mean()])
