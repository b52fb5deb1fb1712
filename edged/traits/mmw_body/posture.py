"""Checks that a silhouette is one whole person facing the scanner, and rates how they stood."""

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.mmw_body import parameters as params
from edged.traits.mmw_body.axis import NO_BODY
from edged.traits.mmw_body.body import MIDLINE, STATURE, Body, rows_between
from edged.traits.mmw_body.silhouette import count_runs
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_TRUNK_REACH = round(0.17 * STATURE)


def judge_posture(body: Body) -> tuple[float, str]:
    """Returns quality and advice, or raises Unusable for anything but one whole body."""
    symmetry = _symmetry(body.mask)
    if symmetry < params.LEAST_SYMMETRY or not _has_human_proportions(body.mask):
        raise Unusable(NO_BODY)
    if body.cut_off:
        raise Unusable("the head is cut off by the edge of the scan")
    upper = body.mask[: rows_between(0, 0.6).stop]
    left, _, width, _ = cv2.boundingRect(upper.view(np.uint8))
    arm_reach = min(MIDLINE - left, left + width - 1 - MIDLINE) / STATURE
    arms_are_clear = np.count_nonzero(count_runs(upper) >= 3) >= params.CLEAR_ARMS * STATURE
    if arm_reach < (params.ARM_REACH[0] if arms_are_clear else params.OUTSTRETCHED):
        raise Unusable("no arms stand out in the scan; hold both away from the body")
    legs = count_runs(body.mask[rows_between(*params.SHIN_DEPTHS)])
    legs_apart = int(np.count_nonzero(legs == 2)) / len(legs)
    signal = 1 / max(body.noise, 1e-3)
    grades: list[tuple[float, tuple[float, float], str]] = [
        (signal, params.SIGNAL, "the scan is noisy; let the scanner dwell longer"),
        (body.stature_px, params.STATURE_PX, "the body is small; export scans at full resolution"),
        (symmetry, params.SYMMETRY, "stand straight, face the scanner and carry nothing"),
        (arm_reach, params.ARM_REACH, "hold both arms away from the body"),
        (legs_apart, params.LEGS_APART, "stand with the feet apart"),
    ]
    grade, advice = min(((value - low) / (high - low), say) for value, (low, high), say in grades)
    return (0.1 + 0.9 * max(float(grade), 0), advice) if grade < 1 else (1.0, "")


def _has_human_proportions(mask: Array) -> bool:
    # Head and belly are taken at their wider rows.
    parts = params.HEAD_BOUNDS, params.BELLY_BOUNDS, params.SHIN_BOUNDS
    *upper, shins = (mask[rows_between(*depths)] for depths, _ in parts)
    head, belly = (_quantile(_central_widths(rows), 0.75) for rows in upper)
    widths = zip((head, belly, _quantile(shins.sum(axis=1), 0.5)), parts, strict=True)
    return bool(
        all(least <= width / STATURE <= most for width, (_, (least, most)) in widths)
        and head < params.HEAD_TO_BELLY * belly
        and np.count_nonzero(mask) < params.MOST_AREA * STATURE**2
    )


def _quantile(widths: Array, share: float) -> int:
    return int(np.sort(widths)[round(share * (len(widths) - 1))])


@kernel
def _central_widths(rows: Array) -> Array:
    """Returns, for each row, the width of the run of pixels that holds the midline."""
    widths = np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        left = right = MIDLINE
        while left > 0 and rows[at, left - 1]:
            left -= 1
        while right < rows.shape[1] and rows[at, right]:
            right += 1
        widths[at] = right - left
    return widths


def _symmetry(mask: Array) -> float:
    columns = slice(MIDLINE - _TRUNK_REACH, MIDLINE + _TRUNK_REACH + 1)
    trunk = mask[rows_between(0, 0.55), columns].view(np.uint8)
    shared = cv2.bitwise_and(trunk, cv2.flip(trunk, 1))
    return cv2.countNonZero(shared) / max(cv2.countNonZero(trunk), 1)
