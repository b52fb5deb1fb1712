"""Whether a silhouette is one whole person facing the scanner, and how well they stood."""

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.mmw_body.axis import NO_BODY
from edged.traits.mmw_body.body import MIDLINE, STATURE, Body, rows_between
from edged.traits.mmw_body.silhouette import SHINS, count_runs
from edged.vision.arrays import Array
from edged.vision.jit import kernel

# Depths under the crown, then the least and most width there, all as shares of stature. The
# least allow for active scans, which show only the part that faces the scanner.
_HEAD = (0.03, 0.10), (0.025, 0.17)
_BELLY = (0.34, 0.50), (0.05, 0.45)
_SHINS = SHINS, (0.015, 0.24)
_HEAD_TO_BELLY = 0.9
_LEAST_SYMMETRY = 0.5  # overlap of the trunk with its mirror image
_TRUNK_REACH = round(0.17 * STATURE)
_MOST_AREA = 0.42  # of stature squared; a very heavy body covers 0.3
# A walker's coat can be as wide as a scan's arms. Those have a gap between them and the body over
# half a forearm, or else reach further from the midline than a hanging arm does.
_CLEAR_ARMS, _OUTSTRETCHED = 0.08, 0.24

# Quality rises from 0.1 at the first value to 1 at the second.
_SIGNAL = (4, 16)  # the body's level over the noise
_STATURE_PX = (60, 200)
_SYMMETRY = (0.55, 0.85)
_ARM_REACH = (0.16, 0.21)  # furthest from the midline, as a share of stature, on the worse side
_LEGS_APART = (0.0, 0.8)  # share of the shins' rows that show two legs


def judge_posture(body: Body) -> tuple[float, str]:
    """Quality and advice. Raises Unusable for anything but one whole body."""
    symmetry = _symmetry(body.mask)
    if symmetry < _LEAST_SYMMETRY or not _has_human_proportions(body.mask):
        raise Unusable(NO_BODY)
    if body.cut_off:
        raise Unusable("the head is cut off by the edge of the scan")
    upper = body.mask[: rows_between(0, 0.6).stop]
    left, _, width, _ = cv2.boundingRect(upper.view(np.uint8))
    arm_reach = min(MIDLINE - left, left + width - 1 - MIDLINE) / STATURE
    arms_are_clear = np.count_nonzero(count_runs(upper) >= 3) >= _CLEAR_ARMS * STATURE
    if arm_reach < (_ARM_REACH[0] if arms_are_clear else _OUTSTRETCHED):
        raise Unusable("no arms stand out in the scan; hold both away from the body")
    legs = count_runs(body.mask[rows_between(*SHINS)])
    grades: list[tuple[float, tuple[float, float], str]] = [
        (1 / max(body.noise, 1e-3), _SIGNAL, "the scan is noisy; let the scanner dwell longer"),
        (body.stature_px, _STATURE_PX, "the body is small; export scans at full resolution"),
        (symmetry, _SYMMETRY, "stand straight, face the scanner and carry nothing"),
        (arm_reach, _ARM_REACH, "hold both arms away from the body"),
        (int(np.count_nonzero(legs == 2)) / len(legs), _LEGS_APART, "stand with the feet apart"),
    ]
    grade, advice = min(((value - low) / (high - low), say) for value, (low, high), say in grades)
    return (0.1 + 0.9 * max(float(grade), 0), advice) if grade < 1 else (1.0, "")


def _has_human_proportions(mask: Array) -> bool:
    # Head and belly are taken at their wider rows.
    head, belly = (
        _quantile(_central_widths(mask[rows_between(*depths)]), 0.75)
        for depths, _ in (_HEAD, _BELLY)
    )
    shins = _quantile(mask[rows_between(*_SHINS[0])].sum(axis=1), 0.5)
    widths = zip((head, belly, shins), (_HEAD[1], _BELLY[1], _SHINS[1]), strict=True)
    return bool(
        all(least <= width / STATURE <= most for width, (least, most) in widths)
        and head < _HEAD_TO_BELLY * belly
        and np.count_nonzero(mask) < _MOST_AREA * STATURE**2
    )


def _quantile(widths: Array, share: float) -> int:
    return int(np.sort(widths)[round(share * (len(widths) - 1))])


@kernel
def _central_widths(rows: Array) -> Array:
    """Of the run of pixels that holds the midline."""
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
