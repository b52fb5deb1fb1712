"""Extracts the default features: joints' distances and places, over windows and in brief poses."""

import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail
from edged.traits.skeleton import parameters as params
from edged.traits.skeleton.bones import ANKLES, PARENTS, lengths
from edged.traits.skeleton.walk import Walk, tracked_walk
from edged.traits.skeleton.windows import packed
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from sensors.joints import Joint

# A hand is tracked worst and adds little to its wrist, so it is measured against that alone.
_HANDS = {Joint.HAND_LEFT, Joint.HAND_RIGHT}
_PAIRS = np.transpose(
    [(a, b) for b in Joint for a in range(b) if a == PARENTS[b] or not {a, b} & _HANDS]
)
_DISTANCES = _PAIRS.shape[1]
_TRUNK = [Joint.HIP_CENTRE, Joint.SPINE, Joint.SHOULDER_CENTRE, Joint.HIP_LEFT, Joint.HIP_RIGHT]
_LEFT, _RIGHT = [Joint.SHOULDER_LEFT, Joint.HIP_LEFT], [Joint.SHOULDER_RIGHT, Joint.HIP_RIGHT]


def extract_posture(sample: Sample, trace: Trace) -> Features:
    """Returns the measures of each window and of each pose.

    A window has each measure's mean over its lower and its upper half of values, which tell how
    far a limb swings as well as where it is. A pose has only the mean, over a few frames.
    """
    walk = tracked_walk(sample, trace)
    in_windows = _spans(walk, params.WINDOW_S, 2, params.MOST_WINDOWS)
    in_poses = _spans(walk, params.POSE_S, 1, params.MOST_POSES)
    frames = np.union1d(in_windows, in_poses)
    measures = measures_of(walk.joints[frames])
    trace.picture(
        "distances and places over time", lambda: measures - measures.mean(axis=1, keepdims=True)
    )
    windows = _halves(np.take(measures, frames.searchsorted(in_windows), axis=1))
    poses = np.take(measures.T, frames.searchsorted(in_poses), axis=0).mean(axis=1)
    return Features(packed("windows", windows) | packed("poses", poses), walk.quality, walk.advice)


def _spans(walk: Walk, seconds: float, overlap: int, most: int) -> Array:
    """Returns the frame numbers of spans, one a row, that cover each frame `overlap` times."""
    frames = len(walk.joints)
    size = min(max(round(seconds * walk.frames_per_s), overlap), frames)
    count = min(round(overlap * (frames / size - 1)) + 1, most)
    starts = np.linspace(0, frames - size, count).astype(int)
    return np.asarray(starts[:, np.newaxis] + np.arange(size))


def _halves(values: Array) -> Array:
    """Returns (window, lower halves then upper halves) from (measure, window, frame)."""
    measures, windows, size = values.shape
    lower = np.arange(size) < size // 2
    halves = np.stack([lower / lower.sum(), ~lower / (~lower).sum()], axis=1).astype(np.float32)
    means = (np.sort(values).reshape(-1, size) @ halves).reshape(measures, windows, 2)
    return np.asarray(means.transpose(1, 2, 0).reshape(windows, -1))


def measures_of(joints: Array) -> Array:
    """Returns the distances, then the joints' places, in metres as (measure, frame).

    A place is measured across the body, up from the lower ankle, and from front to back.
    """
    by_joint = np.ascontiguousarray(joints.transpose(1, 2, 0))
    gaps = by_joint[_PAIRS[0]] - by_joint[_PAIRS[1]]
    heights = by_joint[:, 1] - by_joint[ANKLES, 1].min(axis=0)
    across, _, deep = (by_joint[_RIGHT] - by_joint[_LEFT]).sum(axis=0)
    turn = np.arctan2(deep, across)
    cos, sin = np.cos(turn), np.sin(turn)
    x, _, z = (by_joint - by_joint[_TRUNK].mean(axis=0)).transpose(1, 0, 2)
    places = x * cos + z * sin, heights, z * cos - x * sin
    return np.vstack([lengths(gaps.transpose(0, 2, 1)), *places])


def joints_of(measures: Array) -> Array:
    """Returns the (Joint, 3) places that one frame's or one pose's measures hold."""
    return measures[_DISTANCES:].reshape(3, len(Joint)).T


def _jitter_m(features: Features) -> float:
    """Returns the swing of the steadiest distance, which is a bone and should have none.

    Jitter swells every swing alike, and hides the differences between people's.
    """
    lower, upper = np.split(features.arrays["windows_middle"][0].astype(np.float32), 2)
    return float((upper - lower)[:_DISTANCES].min())


DETAIL = Detail(_jitter_m, *params.JITTER_DETAIL, "limbs are tracked unsteadily; come closer")
