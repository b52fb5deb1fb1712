"""Converts a body tracker's own joints, units and axes to the one joint model.

Files and live trackers alike use `upright_metres(mark_lost(common_joints(positions)))`.
Positions are (frame, joint, 3).
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sensors.errors import BadRecording
from sensors.joints import Joint

FRAMES_PER_SECOND = 30  # of every Kinect; assumed where a recording has no clock
KINECT_V2_JOINT_COUNT = 25

_SIDES = ("LEFT", "RIGHT")
_AZURE_ARM = ("CLAVICLE", "SHOULDER", "ELBOW", "WRIST", "HAND", "HANDTIP", "THUMB")
AZURE_JOINTS = (
    *("PELVIS", "SPINE_NAVEL", "SPINE_CHEST", "NECK"),
    *(f"{part}_{side}" for side in _SIDES for part in _AZURE_ARM),
    *(f"{part}_{side}" for side in _SIDES for part in ("HIP", "KNEE", "ANKLE", "FOOT")),
    *("HEAD", "NOSE"),
    *(f"{part}_{side}" for side in _SIDES for part in ("EYE", "EAR")),
)
_AZURE_NAMES = {"HIP_CENTRE": "PELVIS", "SPINE": "SPINE_NAVEL", "SHOULDER_CENTRE": "NECK"}
_V2_SPINE_SHOULDER = 20

# A tracker's number of joints tells where it keeps each Joint.
_PLACES: dict[int, list[int]] = {
    len(Joint): list(Joint),
    KINECT_V2_JOINT_COUNT: [
        _V2_SPINE_SHOULDER if joint is Joint.SHOULDER_CENTRE else joint for joint in Joint
    ],
    len(AZURE_JOINTS): [
        AZURE_JOINTS.index(_AZURE_NAMES.get(joint.name, joint.name)) for joint in Joint
    ],
}

_TRUNK_M = (0.15, 1.2)  # hips to shoulders of anyone, with a wide margin
_FARTHEST = 1e6  # in any unit; trackers mark a lost joint with infinity or the largest float


def common_joints(positions: np.ndarray, confidence: np.ndarray | None = None) -> np.ndarray:
    """Returns the common joints of a Kinect v1, v2 or Azure Kinect. Confidence 0 means lost."""
    places = _PLACES.get(positions.shape[1])
    if places is None:
        raise BadRecording(f"a body of {positions.shape[1]} joints; expected 20, 25 or 32")
    if confidence is not None:
        positions = np.where(confidence[..., np.newaxis] == 0, np.nan, positions)
    return positions[:, places]


def mark_lost(positions: np.ndarray) -> np.ndarray:
    """Returns the positions with NaN for whatever trackers write for a lost joint or body."""
    x, y, z = positions.transpose(2, 0, 1)
    lost = ~(np.maximum(np.maximum(abs(x), abs(y)), abs(z)) < _FARTHEST)
    lost |= (x == 0) & (y == 0) & (z == 0)
    # After a change to room coordinates, a body of zeros is a body at one other point.
    lost |= (positions[:, Joint.HEAD] == positions[:, Joint.HIP_CENTRE]).all(axis=1, keepdims=True)
    marked = positions.copy()
    marked[lost] = np.nan
    return marked


def upright_metres(positions: np.ndarray) -> NDArray[np.float32]:
    """Returns the positions in metres with y up, going by the body's size and how it stands."""
    trunks = _known(positions[:, Joint.SHOULDER_CENTRE] - positions[:, Joint.HIP_CENTRE])
    if not len(trunks):
        raise BadRecording("no body is tracked in any frame")
    trunk = float(np.median(np.linalg.norm(trunks, axis=1)))
    scales = [scale for scale in (1, 0.01, 0.001) if _TRUNK_M[0] < trunk * scale < _TRUNK_M[1]]
    if not scales:
        raise BadRecording(f"a trunk {trunk:.3g} long is no person's in m, cm or mm")
    # With the legs, someone who bends over still stands along the right axis.
    ankles = positions[:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]]
    bodies = _known((positions[:, [Joint.SHOULDER_CENTRE]] - ankles).reshape(-1, 3))
    up = (bodies if len(bodies) else trunks).mean(axis=0)
    axis = int(abs(up).argmax())
    turn = scales[0] * _turn_to_y(axis, 1 if up[axis] >= 0 else -1)
    return np.asarray(positions.reshape(-1, 3) @ turn, np.float32).reshape(positions.shape)


def _known(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors[np.isfinite(vectors).all(axis=1)])


@cache
def _turn_to_y(axis: int, sign: int) -> np.ndarray:
    """Returns the new axes as columns. It is never a reflection, so that left stays left."""
    new_y = np.eye(3)[axis] * sign
    new_z = np.cross([1, 0, 0], new_y) if axis == 2 else np.eye(3)[2]
    return np.column_stack([np.cross(new_y, new_z), new_y, new_z])
