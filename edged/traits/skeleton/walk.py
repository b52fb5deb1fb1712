"""The frames of a sample that show one whole, steadily tracked person."""

from dataclasses import dataclass

import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.skeleton.bones import bones, lengths
from edged.vision.arrays import Array
from sensors.joints import Joint
from sensors.trackers import FRAMES_PER_SECOND

LEAST_FRAMES = 15


@dataclass(frozen=True)
class Walk:
    joints: Array
    times_s: Array


def tracked_walk(sample: Sample) -> Walk:
    joints = sample.recording.frames
    if joints.ndim != 3 or joints.shape[1:] != (len(Joint), 3):
        raise Unusable("not a skeleton recording")
    joints = joints[np.isfinite(joints).all(axis=(1, 2))].astype(np.float32)
    if len(joints) < LEAST_FRAMES:
        raise Unusable("the whole body is tracked for under half a second")
    sizes = lengths(bones(joints))
    usual = np.median(sizes, axis=0)
    if not 2 < usual.sum() < 7 or np.median(abs(sizes - usual).sum(axis=1)) > 0.2 * usual.sum():
        raise Unusable("the joints do not form a human body")
    return Walk(joints, np.arange(len(joints)) / FRAMES_PER_SECOND)
