"""Extracts the default features: joints' distances and heights, over sliding windows."""

import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail
from edged.traits.skeleton import parameters as params
from edged.traits.skeleton.bones import ANKLES, lengths
from edged.traits.skeleton.walk import Walk, tracked_walk
from edged.traits.skeleton.windows import packed_windows
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from sensors.joints import Joint

_PAIRS = np.triu_indices(len(Joint), 1)


def extract_posture(sample: Sample, trace: Trace) -> Features:
    """Returns, for each window, each measure's mean over its lower and its upper half of values.

    The two halves tell how far a limb swings as well as where it is.
    """
    walk = tracked_walk(sample, trace)
    frames, windows = np.unique(_windows(walk), return_inverse=True)
    measures = _measures(walk.joints[frames])
    trace.picture(
        "distances and heights over time", lambda: measures - measures.mean(axis=1, keepdims=True)
    )
    ordered = np.sort(np.take(measures, windows, axis=1))
    size = windows.shape[1]
    lower = np.arange(size) < size // 2
    halves = np.stack([lower / lower.sum(), ~lower / (~lower).sum()], axis=1).astype(np.float32)
    means = (ordered.reshape(-1, size) @ halves).reshape(len(measures), len(windows), 2)
    rows = means.transpose(1, 2, 0).reshape(len(windows), -1)
    return Features(packed_windows(rows), walk.quality, walk.advice)


def _windows(walk: Walk) -> Array:
    """Returns the frame numbers of windows that overlap by half, one window a row."""
    frames = len(walk.joints)
    size = min(max(round(params.WINDOW_S * walk.frames_per_s), 2), frames)
    count = min(round(2 * frames / size) - 1, params.MOST_WINDOWS)
    starts = np.linspace(0, frames - size, count).astype(int)
    return np.asarray(starts[:, np.newaxis] + np.arange(size))


def _measures(joints: Array) -> Array:
    """Returns the distances and heights in metres, as (measure, frame)."""
    by_joint = np.ascontiguousarray(joints.transpose(1, 2, 0))
    gaps = by_joint[_PAIRS[0]] - by_joint[_PAIRS[1]]
    heights = by_joint[:, 1] - by_joint[ANKLES, 1].min(axis=0)
    return np.vstack([lengths(gaps.transpose(0, 2, 1)), heights])


def _jitter_m(features: Features) -> float:
    """Returns the swing of the steadiest measure, which is a bone and should have none.

    Jitter swells every swing alike, and hides the differences between people's.
    """
    lower, upper = np.split(features.arrays["middles"][0].astype(np.float32), 2)
    return float((upper - lower)[: len(_PAIRS[0])].min())


DETAIL = Detail(_jitter_m, *params.JITTER_DETAIL, "limbs are tracked unsteadily; come closer")
