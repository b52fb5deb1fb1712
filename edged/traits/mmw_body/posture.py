"""Whether a silhouette is one whole person facing the scanner, and how well they stood."""

import numpy as np

from edged.records.errors import Unusable
from edged.traits.mmw_body.body import MIDLINE, NO_BODY, STATURE, Body, rows_between
from edged.traits.mmw_body.silhouette import SHINS, count_legs
from edged.vision.arrays import Array

# Depths under the crown, then the least and most width there, all as shares of stature. The
# least allow for active scans, which show only the part that faces the scanner.
_HEAD = (0.03, 0.10), (0.025, 0.17)
_BELLY = (0.34, 0.50), (0.05, 0.45)
_SHINS = SHINS, (0.015, 0.24)
_HEAD_TO_BELLY = 0.9
_LEAST_SYMMETRY = 0.5  # overlap of the trunk with its mirror image
_TRUNK_REACH = round(0.17 * STATURE)
_MOST_AREA = 0.42  # of stature squared; a very heavy body covers 0.3

# Quality rises from 0 at the first value to 1 at the second.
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
    columns = np.flatnonzero(body.mask[: rows_between(0, 0.6).stop].any(axis=0))
    arm_reach = min(MIDLINE - columns[0], columns[-1] - MIDLINE) / STATURE
    if arm_reach < _ARM_REACH[0]:
        raise Unusable("no arms stand out in the scan; hold both away from the body")
    legs = count_legs(body.mask[rows_between(*SHINS)])
    grades = [
        (1 / max(body.noise, 1e-3), _SIGNAL, "the scan is noisy; let the scanner dwell longer"),
        (body.stature_px, _STATURE_PX, "the body is small; export scans at full resolution"),
        (symmetry, _SYMMETRY, "stand straight, face the scanner and carry nothing"),
        (arm_reach, _ARM_REACH, "hold both arms away from the body"),
        (np.mean(legs == 2), _LEGS_APART, "stand with the feet apart"),
    ]
    quality, advice = min((np.interp(value, ends, (0.1, 1)), say) for value, ends, say in grades)
    return float(quality), advice if quality < 1 else ""


def _has_human_proportions(mask: Array) -> bool:
    head = _central_width(mask[rows_between(*_HEAD[0])])
    belly = _central_width(mask[rows_between(*_BELLY[0])])
    shins = np.median(mask[rows_between(*_SHINS[0])].sum(axis=1)) / STATURE
    widths = zip((head, belly, shins), (_HEAD[1], _BELLY[1], _SHINS[1]), strict=True)
    return bool(
        all(least <= width <= most for width, (least, most) in widths)
        and head < _HEAD_TO_BELLY * belly
        and mask.sum() < _MOST_AREA * STATURE**2
    )


def _central_width(rows: Array) -> float:
    """Of the run of pixels that holds the midline, in the wider rows."""
    halves = rows[:, MIDLINE:], rows[:, MIDLINE - 1 :: -1]
    widths = sum(np.logical_and.accumulate(half, axis=1).sum(axis=1) for half in halves)
    return float(np.percentile(widths, 75)) / STATURE


def _symmetry(mask: Array) -> float:
    trunk = mask[rows_between(0, 0.55), MIDLINE - _TRUNK_REACH : MIDLINE + _TRUNK_REACH + 1]
    return float((trunk & trunk[:, ::-1]).sum() / max(trunk.sum(), 1))
