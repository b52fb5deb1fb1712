"""Describes the body's contour in the thesis's four ways."""

import cv2
import numpy as np

from edged.traits.mmw_body import parameters as params
from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE, Body
from edged.traits.mmw_body.limbs import ARM, LEG, Limb, centre_lines
from edged.vision.arrays import Array

_SECTORS = 12
# Shape contexts follow Belongie, Malik and Puzicha (2002). The edges between the five rings are in
# mean distances between points, and the outer ring has no end.
_RING_EDGES = np.array([1 / 8, 1 / 4, 1 / 2, 1], np.float32)
_BINS = _SECTORS * (len(_RING_EDGES) + 1)
# On each side, an arm runs between the landmarks of neck and underarm, a leg of hip and pubis.
_ARM_SPANS, _LEG_SPANS = ((1, 3), (11, 13)), ((5, 7), (7, 9))
_ELSEWHERE = 10  # a cost that no point in the right place reaches


def body_outline(body: Body) -> Array:
    """Returns the contour in the body frame, clockwise from the crown."""
    return starting_near(trace_outline(body.mask), np.array([MIDLINE, CROWN]))


def posed_outline(body: Body) -> tuple[Array, Array]:
    """Returns the contour with its limbs turned to a standard pose, and its landmarks' indices.

    The thesis's bodies never move. A real arm moves further between visits than people differ.
    """
    outline = body_outline(body)
    landmarks = find_landmarks(outline)
    posed = outline.copy()
    for limb, degrees, spans in (
        (ARM, params.ARM_POSES, _ARM_SPANS),
        (LEG, params.LEG_POSES, _LEG_SPANS),
    ):
        lines = centre_lines(body.mask, limb) - limb.joint_px
        bearings = (np.arctan2(lines[..., 0], lines[..., 1]) + np.pi / 2) % (2 * np.pi) - np.pi / 2
        poses = np.radians(degrees)
        pose = poses[np.abs(poses - bearings.mean()).argmin()]
        for outwards, bearing, (first, last) in zip((1, -1), bearings, spans, strict=True):
            part = slice(landmarks[first], landmarks[last] + 1)
            posed[part] = _turned(outline[part], limb, outwards, pose - bearing.mean())
    return posed, landmarks


def _turned(points: Array, limb: Limb, outwards: int, radians: float) -> Array:
    """Turns one side's points about the limb's joint. Those close to the joint stay."""
    joint = MIDLINE + outwards * (limb.joint_px[0] - MIDLINE) + 1j * limb.joint_px[1]
    offsets = points @ (1, 1j) - joint
    shares = np.interp(np.abs(offsets) / STATURE, params.TURNED_FROM_JOINT, (0, 1))
    turned = joint + offsets * np.exp(-1j * outwards * radians * shares)
    return np.column_stack([turned.real, turned.imag])


def contour_coordinates(body: Body, count: int) -> Array:
    return centred(resample_outline(posed_outline(body)[0], count))


def centred(points: Array) -> Array:
    about: Array = points - points.mean(axis=0)
    return about


def true_to_size(lengths: Array, stature_px: float) -> Array:
    """Converts pixels of the body frame to those of the scan, since size tells people apart."""
    return lengths * (stature_px / STATURE)


def fourier_descriptors(contour: Array) -> Array:
    """Returns magnitudes in order of frequency. Without phases, rotation and start drop out."""
    spectrum = np.fft.fftshift(np.fft.fft(contour[:, 0] + 1j * contour[:, 1], norm="forward"))
    return np.abs(spectrum)[:, np.newaxis]


def shape_contexts(contour: Array) -> Array:
    """Returns, for each point, the share of the others in each log-polar bin around it."""
    count = len(contour)
    dx, dy = (axis - axis[:, np.newaxis] for axis in contour.T)
    distances = np.hypot(dx, dy)
    rings = np.searchsorted(_RING_EDGES * distances.mean(), distances)
    sectors = np.floor(np.arctan2(dy, dx) * (_SECTORS / (2 * np.pi))).astype(np.int8) % _SECTORS
    bins = rings * _SECTORS + sectors + _BINS * np.arange(count)[:, np.newaxis]
    counts = np.bincount(bins.ravel(), minlength=count * _BINS).reshape(count, _BINS)
    counts[:, 0] -= 1  # the point itself
    return counts / (count - 1)


def find_landmarks(outline: Array) -> Array:
    """Returns the indices of the thesis's 14 landmarks, clockwise from the crown."""
    points = (outline - (MIDLINE, CROWN)) / STATURE
    last = len(points) - 1
    right = _down_one_side(points)
    left = [last - at for at in reversed(_down_one_side(points[::-1] * (-1, 1)))]
    pubis = _least(points[:, 1], right[-1], left[0])
    return np.array([0, *right, pubis, *left])


def _down_one_side(points: Array) -> list[int]:
    """Returns the indices of the neck, hand, underarm, waist, hip and foot where x is positive."""
    x, y = points.T

    def outside(depths: tuple[float, float]) -> Array:
        cost: Array = _ELSEWHERE * (np.abs(y - np.clip(y, *depths)))
        return cost

    foot = _least(_ELSEWHERE * (x < 0) - y, 0, len(points))
    off_trunk = (x > params.BESIDE_HIPS) | (y < params.NECK_SEARCH[0])
    may_be_hand = (y < params.ABOVE_KNEES) & off_trunk
    hand = _least(_ELSEWHERE * ~may_be_hand - np.linalg.norm(points - ARM.joint, axis=1), 0, foot)
    neck = _least(outside(params.NECK_SEARCH) + x, 0, hand)
    underarm = _least(np.linalg.norm(points - params.BREASTBONE, axis=1), hand, foot)
    waist = _least(outside(params.WAIST_SEARCH) + x, underarm, foot)
    hip = _least(outside(params.HIP_SEARCH) - x, waist, foot)
    return [neck, hand, underarm, waist, hip, foot]


def _least(costs: Array, first: int, last: int) -> int:
    return first + int(costs[first : max(first, last) + 1].argmin())


def trace_outline(mask: Array) -> Array:
    """Returns the largest region's edge as (x, y), clockwise as seen; none for an empty mask."""
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not outlines:
        return np.zeros((0, 2), np.float32)
    return max(outlines, key=cv2.contourArea)[::-1, 0].astype(np.float32)


def starting_near(outline: Array, point: Array) -> Array:
    return np.roll(outline, -np.linalg.norm(outline - point, axis=1).argmin(), axis=0)


def resample_outline(outline: Array, count: int) -> Array:
    """Returns points at equal steps of arc length, from the same start."""
    closed = np.vstack([outline, outline[:1]])
    arc = np.append(0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum())
    steps = np.linspace(0, arc[-1], count, endpoint=False)
    return np.column_stack([np.interp(steps, arc, axis) for axis in closed.T]).astype(np.float32)
