"""From a pose model's landmarks to joints in metres, by the depth beneath each."""

import numpy as np

from edged.lane.zone.scene import Pinhole
from edged.vision.arrays import Array
from sensors.joints import Joint

# Each joint is the mean of some BlazePose landmarks, and lies this many metres under the skin.
_SOURCES = {
    Joint.HEAD: ((7, 8), 0.09),
    Joint.SHOULDER_LEFT: ((11,), 0.05),
    Joint.ELBOW_LEFT: ((13,), 0.04),
    Joint.WRIST_LEFT: ((15,), 0.025),
    Joint.HAND_LEFT: ((17, 19), 0.02),
    Joint.SHOULDER_RIGHT: ((12,), 0.05),
    Joint.ELBOW_RIGHT: ((14,), 0.04),
    Joint.WRIST_RIGHT: ((16,), 0.025),
    Joint.HAND_RIGHT: ((18, 20), 0.02),
    Joint.HIP_LEFT: ((23,), 0.09),
    Joint.KNEE_LEFT: ((25,), 0.055),
    Joint.ANKLE_LEFT: ((27,), 0.04),
    Joint.FOOT_LEFT: ((31,), 0.02),
    Joint.HIP_RIGHT: ((24,), 0.09),
    Joint.KNEE_RIGHT: ((26,), 0.055),
    Joint.ANKLE_RIGHT: ((28,), 0.04),
    Joint.FOOT_RIGHT: ((32,), 0.02),
}
_MIDPOINTS = {
    Joint.HIP_CENTRE: [Joint.HIP_LEFT, Joint.HIP_RIGHT],
    Joint.SHOULDER_CENTRE: [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT],
    Joint.SPINE: [Joint.HIP_CENTRE, Joint.SHOULDER_CENTRE],
}
# A landmark often falls just beside a thin limb, so the search widens. Radians.
_REACHES = (0.008, 0.03)


def lift(landmarks: Array, own_depth_mm: Array, pinhole: Pinhole) -> Array:
    """(Joint, 3) in the camera's axes, NaN where lost. The depth is 0 off the person."""
    fx, fy, cx, cy = pinhole
    joints = np.full((len(Joint), 3), np.nan, np.float32)
    for joint, (sources, under_skin_m) in _SOURCES.items():
        x, y = landmarks[list(sources)].mean(axis=0)
        if 0 <= x < own_depth_mm.shape[1] and 0 <= y < own_depth_mm.shape[0]:
            z = _surface_m(own_depth_mm, int(x), int(y), fx) + under_skin_m
            joints[joint] = (x - cx) / fx * z, (y - cy) / fy * z, z
    for joint, ends in _MIDPOINTS.items():
        joints[joint] = joints[ends].mean(axis=0)
    return joints


def _surface_m(depth_mm: Array, x: int, y: int, focal_px: float) -> float:
    for reach in (round(each * focal_px) for each in _REACHES):
        patch = depth_mm[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
        if (readings := np.sort(patch[patch > 0])).size:
            return float(readings[readings.size // 2]) / 1000
    return np.nan
