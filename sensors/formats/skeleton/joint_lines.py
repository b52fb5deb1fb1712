"""Kinect v1 with a line a joint, `Head;x;y;z`, and no clock."""

import re

import numpy as np

from sensors.errors import BadRecording
from sensors.formats.skeleton.table import Table
from sensors.formats.skeleton.track import Track
from sensors.joints import Joint

_BY_NAME = {joint.name.replace("_", ""): joint.value for joint in Joint}


def parse_joint_lines(table: Table) -> Track:
    joint_of = {label: _joint(label) for label in dict.fromkeys(table.labels)}
    joints = np.fromiter(map(joint_of.__getitem__, table.labels), int)
    axes = [name.lower() for name in table.header[1:4]]
    columns = [axes.index(axis) for axis in "xyz"] if set(axes) == set("xyz") else [0, 1, 2]
    if table.values.shape[1] < len(columns) or np.isfinite(table.values[:, 3:]).any():
        raise BadRecording("each line should hold a joint's name, then x, y and z")
    # Every frame lists its joints in one order, though it may leave out those it lost.
    places = np.argsort(_first_whole_frame(joints.tolist()))[joints]
    if places[-1] != len(Joint) - 1:
        raise BadRecording("the file is cut short in its last frame")
    frames = np.cumsum(np.diff(places, prepend=-1) <= 0)
    positions = np.full((frames[-1] + 1, len(Joint), 3), np.nan)
    positions[frames, joints] = table.values[:, columns]
    return Track(positions)


def _joint(label: str) -> int:
    letters = re.sub(r"[\W_]", "", label).upper()
    name = re.sub("CENT(ER|RO)", "CENTRE", letters)
    if name not in _BY_NAME:
        raise BadRecording(f"{label[:30]!r} is not the name of a joint")
    return _BY_NAME[name]


def _first_whole_frame(joints: list[int]) -> list[int]:
    for start, joint in enumerate(joints):
        if joint == joints[0] and len(set(frame := joints[start : start + len(Joint)])) == len(
            Joint
        ):
            return frame
    raise BadRecording(f"no frame has all {len(Joint)} joints; is the file cut short?")
