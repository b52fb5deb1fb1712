"""What simulated live sensors see. Everything here is drawn, and proves nothing about hardware."""

import functools

import cv2
import numpy as np

from sensors.frame import Plane
from sensors.joints import Joint
from sensors.simulated import depth_face, thermal_face
from sensors.simulated.person import SimulatedPerson
from sensors.simulated.skeleton import posed_joints
from tests.rig.people import PROBE, recording

SHAPE = (424, 512)
PINHOLE = (depth_face.FOCAL_PX, depth_face.FOCAL_PX, 255.5, 211.5)
SENSOR_HEIGHT_M = 1.3
_LIMBS = [  # joint, joint, radius in metres
    (Joint.HIP_CENTRE, Joint.SPINE, 0.16),
    (Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT, 0.05),
    (Joint.SPINE, Joint.SHOULDER_CENTRE, 0.05),
    (Joint.SHOULDER_CENTRE, Joint.HEAD, 0.05),
    *((Joint.SPINE, side, 0.07) for side in (Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT)),
    *((arm + at, arm + at + 1, 0.04) for arm in (4, 8) for at in range(3)),
    *((leg + at, leg + at + 1, 0.08 - 0.02 * at) for leg in (12, 16) for at in range(3)),
]
_NOISE = np.random.default_rng(0).integers(0, 3, (2 * SHAPE[0], 2 * SHAPE[1]), np.uint16)


def picture(trait, seed, visit=PROBE):
    return recording(trait, seed, visit).frames[0]


def blank(trait):
    """The empty view, without noise."""
    shown = picture(trait, 0)
    return np.full_like(shown, np.percentile(shown, 10))


def noisy(image, random, levels=3):
    noise = random.integers(0, levels, image.shape, image.dtype)
    return np.minimum(image, np.iinfo(image.dtype).max - levels) + noise


@functools.cache
def thermal(seed=None):
    """One room, with or without a face in it."""
    image = np.full((thermal_face.HEIGHT, thermal_face.WIDTH), 29515, np.uint16)
    if seed is not None:
        seen = thermal_face.render(SimulatedPerson.from_seed(seed), PROBE, thermal_face.Scene())
        image[:, 30:130] = seen[:, 30:130]  # without that visit's own radiator and lamp
    return image


def joints_of(seed, across_m, distance_m, walked_s=0.0):
    """In a tracker's axes, standing at a place at some moment of their stride."""
    joints = posed_joints(SimulatedPerson.from_seed(seed), PROBE, np.array([walked_s]))[0]
    joints[:, ::2] -= joints[Joint.HIP_CENTRE, ::2]
    return (joints + np.array([-across_m, -SENSOR_HEIGHT_M, distance_m])).astype(np.float32)


@functools.cache
def room():
    """A floor, a back wall, and a post beside the lane."""
    below = np.maximum(np.arange(SHAPE[0]) - PINHOLE[3], 1e-3) / PINHOLE[1]
    depth = np.repeat(np.minimum(SENSOR_HEIGHT_M / below, 6)[:, np.newaxis], SHAPE[1], axis=1)
    depth[120:380, 320:350] = np.minimum(depth[120:380, 320:350], 2.8)
    return (1000 * depth).astype(np.uint16)


def depth_planes(bodies, random, flat=False):
    """`bodies` holds the joints of each person by their seed. `flat` faces are photographs."""
    depth = room().copy()
    for seed, joints in bodies.items():
        if joints[:, 2].min() > 0.3:
            drawn = _body(seed, joints, flat)
            np.copyto(depth, drawn, where=(drawn > 0) & (drawn < depth))
    top, left = random.integers(SHAPE)
    return {Plane.DEPTH: depth + _NOISE[top : top + SHAPE[0], left : left + SHAPE[1]]}


def _pixel(point):
    return np.rint(PINHOLE[2:] - PINHOLE[0] * point[:2] / point[2]).astype(int).tolist()


def _body(seed, joints, flat):
    drawn = np.zeros(SHAPE, np.uint16)
    for start, end, radius in sorted(_LIMBS, key=lambda limb: -joints[list(limb[:2]), 2].sum()):
        z = float(joints[[start, end], 2].mean())
        width_px = max(1, round(2 * radius * PINHOLE[0] / z))
        cv2.line(drawn, _pixel(joints[start]), _pixel(joints[end]), 1000 * (z - radius), width_px)
    middle = joints[Joint.HEAD] + (0, 0.06, 0)
    head = _head(seed, round(float(middle[2]), 1))
    if flat:
        head = np.where(head > 0, head[head > 0].min(), 0).astype(np.uint16)
    corner = np.subtract(_pixel(middle), np.array(head.shape[::-1]) // 2)
    shift = np.column_stack([np.eye(2), corner])
    placed = cv2.warpAffine(head, shift, SHAPE[::-1], flags=cv2.INTER_NEAREST)
    return np.where(placed > 0, placed, drawn)


@functools.cache
def _head(seed, distance_m):
    place_mm = np.array([0, 0, 1000 * distance_m])
    head = depth_face.view(SimulatedPerson.from_seed(seed), PROBE, np.eye(3), place_mm).frames[0]
    head[len(head) // 2 + round(0.15 * PINHOLE[0] / distance_m) :] = 0
    return head
