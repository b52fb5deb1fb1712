"""Parses each layout of a skeleton file: a row a frame, a line a joint, or Kinectron's JSON."""

import re
from typing import Annotated

import numpy as np
from pydantic import BaseModel, FailFast, Field, TypeAdapter, ValidationError

from sensors import limits
from sensors.errors import BadRecording
from sensors.formats.skeleton.parsed import ParsedSkeleton
from sensors.formats.skeleton.table import NumberTable
from sensors.joints import Joint
from sensors.trackers import AZURE_JOINTS, FRAMES_PER_SECOND, KINECT_V2_JOINT_COUNT, common_joints

_V1_WIDTH = 1 + 3 * len(Joint)  # clock, then x, y, z a joint
_V2_WIDTH = 1 + 4 * KINECT_V2_JOINT_COUNT  # clock, then index, x, y, z a joint
_MINUTE_S = 60
_FRAME_MS = (15, 200)  # from 60 frames a second to 5
_BY_NAME = {joint.name.replace("_", ""): joint.value for joint in Joint}


def parse_frame_rows(table: NumberTable) -> ParsedSkeleton:
    """Parses a row a frame: Kinect v1 and v2 by their width, and Azure Kinect by its header."""
    if any(name.upper().startswith(AZURE_JOINTS[0]) for name in table.header):
        return _azure(table)
    values = table.values
    # A delimiter at the end of each line leaves an empty column.
    if values.shape[1] - 1 in (_V1_WIDTH, _V2_WIDTH) and np.isnan(values[:, -1]).all():
        values = values[:, :-1]
    if values.shape[1] == _V1_WIDTH:
        return ParsedSkeleton(values[:, 1:].reshape(len(values), -1, 3), _seconds(values[:, 0]))
    if values.shape[1] == _V2_WIDTH:
        joints = values[:, 1:].reshape(len(values), -1, 4)
        if (abs(joints[..., 0] - np.arange(KINECT_V2_JOINT_COUNT)) > 0).any():
            raise BadRecording("the joints of a row are not numbered 0 to 24")
        return ParsedSkeleton(common_joints(joints[..., 1:]), _seconds(values[:, 0]))
    raise BadRecording(
        f"rows of {values.shape[1]} values are no known skeleton format: expected {_V1_WIDTH} "
        f"(Kinect v1), {_V2_WIDTH} (Kinect v2) or an Azure Kinect header"
    )


def _azure(table: NumberTable) -> ParsedSkeleton:
    if len(table.header) != table.values.shape[1]:
        raise BadRecording("the rows and the header differ in length; is the file cut short?")
    names = [name.lower() for name in table.header]

    def column(name: str) -> np.ndarray:
        if names.count(name.lower()) != 1:
            raise BadRecording(f"the header should have one column {name!r}")
        return table.values[:, names.index(name.lower())]

    joints = np.array([[column(f"{joint} ({part})") for part in "cxyz"] for joint in AZURE_JOINTS])
    joints = joints.transpose(2, 0, 1)
    positions = common_joints(joints[..., 1:], confidence=joints[..., 0])
    return ParsedSkeleton(positions, column("timestamp") / 1e6, len(np.unique(column("body_idx"))))


def _seconds(clock: np.ndarray) -> np.ndarray:
    """Returns a clock in seconds. Its unit shows in its step from one frame to the next."""
    steps = np.diff(clock)
    if not (np.isfinite(clock).all() and (steps > 0).any()):
        return clock
    forwards = np.sort(steps[steps > 0])
    step = forwards[(len(forwards) - 1) // 20]  # among the shortest, since frames get lost
    if _FRAME_MS[0] <= step <= _FRAME_MS[1]:
        return np.asarray(clock / 1000)
    if step >= 1:  # it counts frames, or ticks of unknown length
        return np.asarray(clock / step / FRAMES_PER_SECOND)
    # Some loggers write only the seconds of the wall clock.
    return np.unwrap(clock, period=_MINUTE_S) if clock.max() <= _MINUTE_S else clock


def parse_joint_lines(table: NumberTable) -> ParsedSkeleton:
    """Parses Kinect v1 with a line a joint, as in `Head;x;y;z`, and no clock."""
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
    return ParsedSkeleton(positions)


def _joint(label: str) -> int:
    letters = re.sub(r"[\W_]", "", label).upper()
    name = re.sub("CENT(ER|RO)", "CENTRE", letters)
    if name not in _BY_NAME:
        raise BadRecording(f"{label[:30]!r} is not the name of a joint")
    return _BY_NAME[name]


def _first_whole_frame(joints: list[int]) -> list[int]:
    for start, joint in enumerate(joints):
        frame = joints[start : start + len(Joint)] if joint == joints[0] else []
        if len(set(frame)) == len(Joint):
            return frame
    raise BadRecording(f"no frame has all {len(Joint)} joints; is the file cut short?")


class _Joint(BaseModel):
    x: float | None = Field(alias="cameraX")
    y: float | None = Field(alias="cameraY")
    z: float | None = Field(alias="cameraZ")
    state: int | None = Field(None, alias="trackingState")


class _Body(BaseModel):
    tracked: bool = True
    identity: str | int | None = Field(None, alias="trackingId")
    slot: int | None = Field(None, alias="bodyIndex")
    time_ms: float | None = Field(None, alias="record_timestamp")
    joints: list[_Joint] = Field([], fail_fast=True)


_BODIES = TypeAdapter[list[_Body]](Annotated[list[_Body], FailFast()])


def parse_kinectron(text: str) -> ParsedSkeleton:
    """Parses a JSON list of bodies, one for each frame."""
    if text.count("{") + text.count("[") > limits.SKELETON_OBJECTS:
        raise BadRecording(f"more than {limits.SKELETON_OBJECTS:,} objects")
    if text.count(",") > limits.SKELETON_VALUES:
        raise BadRecording(f"more than {limits.SKELETON_VALUES:,} values")
    try:
        bodies = [body for body in _BODIES.validate_json(text) if body.tracked and body.joints]
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"]))
        cause = "the file is cut short" if "EOF" in first["msg"] else "not a Kinectron recording"
        raise BadRecording(f"{cause} ({where}{': ' if where else ''}{first['msg']})") from None
    if not bodies:
        raise BadRecording("no body is tracked in any frame")
    if len({len(body.joints) for body in bodies}) > 1:
        raise BadRecording("the frames differ in their number of joints")
    joints = np.array([[(j.x, j.y, j.z, j.state) for j in body.joints] for body in bodies], float)
    times_s = np.array([body.time_ms for body in bodies], float) / 1000
    return ParsedSkeleton(
        common_joints(joints[..., :3], confidence=joints[..., 3]),
        None if np.isnan(times_s).all() else times_s,
        len({(str(body.identity), body.slot) for body in bodies}),
    )
