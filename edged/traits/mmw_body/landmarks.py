"""The thesis's 14 landmarks: crown, pubis, and neck, hand, underarm, waist, hip and foot twice."""

import numpy as np

from edged.traits.mmw_body import parameters as tuned
from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE
from edged.traits.mmw_body.limbs import ARM
from edged.vision.arrays import Array

_ELSEWHERE = 10  # a cost that no point in the right place reaches


def find_landmarks(outline: Array) -> Array:
    """Returns the thesis's 14 landmarks, clockwise from the crown as the outline runs."""
    points = (outline - (MIDLINE, CROWN)) / STATURE
    last = len(points) - 1
    right = _down_one_side(points)
    left = [last - at for at in reversed(_down_one_side(points[::-1] * (-1, 1)))]
    pubis = _least(points[:, 1], right[-1], left[0])
    return outline[[0, *right, pubis, *left]]


def _down_one_side(points: Array) -> list[int]:
    """Returns the indices of the neck, hand, underarm, waist, hip and foot where x is positive."""
    x, y = points.T

    def outside(depths: tuple[float, float]) -> Array:
        cost: Array = _ELSEWHERE * (np.abs(y - np.clip(y, *depths)))
        return cost

    foot = _least(_ELSEWHERE * (x < 0) - y, 0, len(points))
    may_be_hand = (y < tuned.ABOVE_KNEES) & ((x > tuned.BESIDE_HIPS) | (y < tuned.NECK_SEARCH[0]))
    hand = _least(_ELSEWHERE * ~may_be_hand - np.linalg.norm(points - ARM.joint, axis=1), 0, foot)
    neck = _least(outside(tuned.NECK_SEARCH) + x, 0, hand)
    underarm = _least(np.linalg.norm(points - tuned.BREASTBONE, axis=1), hand, foot)
    waist = _least(outside(tuned.WAIST_SEARCH) + x, underarm, foot)
    hip = _least(outside(tuned.HIP_SEARCH) - x, waist, foot)
    return [neck, hand, underarm, waist, hip, foot]


def _least(costs: Array, first: int, last: int) -> int:
    return first + int(costs[first : max(first, last) + 1].argmin())
