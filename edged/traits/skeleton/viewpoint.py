"""Undoes how the sensor was mounted, and from which side it saw the person."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from edged.traits.skeleton import parameters as tuned
from edged.traits.skeleton.bones import ANKLES
from edged.vision.arrays import Array
from sensors.joints import Joint

_OTHER_SIDE = {"LEFT": "RIGHT", "RIGHT": "LEFT"}
_MIRRORED = [
    Joint["_".join(_OTHER_SIDE.get(word, word) for word in joint.name.split("_"))]
    for joint in Joint
]
# An arm swings against the leg below it, so their mean depth is that of the body's side.
_LEFT = [Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT, Joint.HIP_LEFT, Joint.KNEE_LEFT]
_RIGHT = [_MIRRORED[joint] for joint in _LEFT]


def levelled(joints: Array) -> Array:
    """Takes out the sensor's tilt up or down, judged by the line from ankles to shoulders."""
    _, y, z = joints[:, Joint.SHOULDER_CENTRE].mean(axis=0) - joints[:, ANKLES].mean(axis=(0, 1))
    tilt = np.arctan2(z, y)
    cos, sin = np.cos(tilt), np.sin(tilt)
    return np.asarray(joints @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], np.float32))


def near_side_left(joints: Array, frames_per_s: float) -> Array:
    """Mirrors the frames that show the right side.

    A tracker measures the near limbs and guesses the far ones, so near and far differ much
    more than left and right do.
    """
    right_nearer_m = (joints[:, _LEFT, 2] - joints[:, _RIGHT, 2]).mean(axis=1)
    turned = (
        uniform_filter1d(right_nearer_m, max(round(tuned.TURN_S * frames_per_s), 1))
        > tuned.TURNED_M
    )
    seen = joints.copy()
    seen[turned] = joints[turned][:, _MIRRORED] * [-1, 1, 1]
    return seen
