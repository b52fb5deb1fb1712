"""The thesis's 14 landmarks: crown, pubis, and neck, hand, underarm, waist, hip and foot twice."""

import numpy as np

from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE
from edged.traits.mmw_body.limbs import ARM
from edged.vision.arrays import Array

# Depths under the crown between which each is sought, as shares of stature.
_NECK = (0.10, 0.18)
_WAIST = (0.33, 0.45)
_HIP = (0.45, 0.56)
_ABOVE_KNEES = 0.68
_BESIDE_HIPS = 0.17  # out from the midline
_BREASTBONE = (0.0, 0.22)  # the underarm is the end of the arm's underside nearest to this
_ELSEWHERE = 10  # a cost that no point in the right place reaches


def find_landmarks(outline: Array) -> Array:
    """In the order of the outline, which runs clockwise from the crown in the body frame."""
    points = (outline - (MIDLINE, CROWN)) / STATURE
    last = len(points) - 1
    right = _down_one_side(points)
    left = [last - at for at in reversed(_down_one_side(points[::-1] * (-1, 1)))]
    pubis = _least(points[:, 1], right[-1], left[0])
    return outline[[0, *right, pubis, *left]]


def _down_one_side(points: Array) -> list[int]:
    """Positions of the neck, hand, underarm, waist, hip and foot where x is positive."""
    x, y = points.T

    def outside(depths: tuple[float, float]) -> Array:
        cost: Array = _ELSEWHERE * (np.abs(y - np.clip(y, *depths)))
        return cost

    foot = _least(_ELSEWHERE * (x < 0) - y, 0, len(points))
    may_be_hand = (y < _ABOVE_KNEES) & ((x > _BESIDE_HIPS) | (y < _NECK[0]))
    hand = _least(_ELSEWHERE * ~may_be_hand - np.linalg.norm(points - ARM.joint, axis=1), 0, foot)
    neck = _least(outside(_NECK) + x, 0, hand)
    underarm = _least(np.linalg.norm(points - _BREASTBONE, axis=1), hand, foot)
    waist = _least(outside(_WAIST) + x, underarm, foot)
    hip = _least(outside(_HIP) - x, waist, foot)
    return [neck, hand, underarm, waist, hip, foot]


def _least(costs: Array, first: int, last: int) -> int:
    return first + int(costs[first : max(first, last) + 1].argmin())
