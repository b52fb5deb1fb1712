"""Parses Kinectron's JSON, which is a list of bodies, one for each frame."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, FailFast, Field, TypeAdapter, ValidationError

from sensors import limits
from sensors.errors import BadRecording
from sensors.formats.skeleton.parsed import ParsedSkeleton
from sensors.trackers import common_joints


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
