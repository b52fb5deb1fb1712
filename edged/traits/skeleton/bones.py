"""Measures the links between joints."""

import numpy as np

from edged.vision.arrays import Array
from sensors.joints import Joint

_BRANCHES = {
    Joint.SHOULDER_LEFT: Joint.SHOULDER_CENTRE,
    Joint.SHOULDER_RIGHT: Joint.SHOULDER_CENTRE,
    Joint.HIP_LEFT: Joint.HIP_CENTRE,
    Joint.HIP_RIGHT: Joint.HIP_CENTRE,
}
# Bone n ends at joint n, and starts one joint nearer the hips. Bone 0 has no length.
PARENTS = np.array([_BRANCHES.get(joint, max(joint - 1, 0)) for joint in Joint])
ANKLES = [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]


def lengths(vectors: Array) -> Array:
    """Returns norms along the last axis, several times faster than `np.linalg.norm` does."""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))


def bones(joints: Array) -> Array:
    """Returns the vector to each joint from its parent, as (frame, Joint, 3)."""
    return np.asarray(joints - joints[:, PARENTS])


def ankle_gap(joints: Array) -> Array:
    return lengths(joints[:, Joint.ANKLE_LEFT] - joints[:, Joint.ANKLE_RIGHT])
