"""Finds the frames that show one whole person, undoes the viewpoint, and rates the quality."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.skeleton import parameters as params
from edged.traits.skeleton.bones import ANKLES, bones, lengths
from edged.traits.skeleton.pictures import stick_figures
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from sensors.joints import Joint
from sensors.trackers import FRAMES_PER_SECOND

_FARTHEST_M = 1000
_OTHER_SIDE = {"LEFT": "RIGHT", "RIGHT": "LEFT"}
MIRRORED = [
    Joint["_".join(_OTHER_SIDE.get(word, word) for word in joint.name.split("_"))]
    for joint in Joint
]
# An arm swings against the leg below it, so their mean depth is that of the body's side.
_LEFT = [Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT, Joint.HIP_LEFT, Joint.KNEE_LEFT]
_RIGHT = [MIRRORED[joint] for joint in _LEFT]


@dataclass(frozen=True)
class Walk:
    """Holds the usable frames of a sample, and their quality."""

    joints: Array  # (frame, Joint, 3), all known; upright, and seen from the front or the left
    times_s: Array
    frames_per_s: float
    quality: float
    advice: str


def tracked_walk(sample: Sample, trace: Trace) -> Walk:
    """Returns the sample's usable frames, or raises Unusable if there are too few."""
    joints, times_s = _joints_and_times(sample)
    frames_per_s = 1 / float(np.median(np.diff(times_s)))
    joints = _bridged(joints, times_s)
    known = np.isfinite(joints[..., 0])
    whole = known.all(axis=1)
    least_frames = max(params.LEAST_FRAMES, params.LEAST_S * frames_per_s)
    if whole.sum() < least_frames:
        raise Unusable(_why_too_few(known))
    joints, times_s = joints[whole], times_s[whole]
    wobble = _wobble(joints)
    steady = wobble < params.MOST_WOBBLE
    if steady.sum() < max(least_frames, len(steady) / 2) or not _is_human(joints[steady]):
        raise Unusable("the joints do not form an upright human body")
    joints = _near_side_left(_without_tilt(joints[steady]), frames_per_s)
    trace.picture("tracked joints, from the front and the side", lambda: stick_figures(joints))
    quality, advice = min(
        _quality(len(joints) / frames_per_s, float(np.median(wobble))),
        _responsiveness(joints, frames_per_s),
    )
    return Walk(joints, times_s[steady], frames_per_s, quality, advice)


def _joints_and_times(sample: Sample) -> tuple[Array, Array]:
    frames, times_s = sample.recording.frames, sample.recording.times_s
    if frames.shape[1:] != (len(Joint), 3):
        raise Unusable("not a skeleton recording")
    if len(frames) < params.LEAST_FRAMES:
        raise Unusable(f"fewer than {params.LEAST_FRAMES} frames; stay in view for three seconds")
    if times_s is None:
        times_s = np.arange(len(frames)) / FRAMES_PER_SECOND
    if len(times_s) != len(frames) or not np.isfinite(times_s).all() or np.diff(times_s).min() < 0:
        raise Unusable("the frames' times are missing or out of order")
    fresh = np.diff(times_s, prepend=-np.inf) > 0
    if fresh.sum() < params.LEAST_FRAMES:
        raise Unusable("the frames' times do not advance")
    known = (abs(frames) < _FARTHEST_M).all(axis=2, keepdims=True)
    return np.where(known, frames, np.nan).astype(np.float32)[fresh], times_s[fresh]


def _bridged(joints: Array, times_s: Array) -> Array:
    """Interpolates joints that were lost for a moment, relative to the hips."""
    from_hips = joints - joints[:, [Joint.HIP_CENTRE]]
    known = np.isfinite(from_hips[..., 0])
    bridged = joints.copy()
    for joint in np.flatnonzero(known.any(axis=0) & ~known.all(axis=0)):
        seen_s = times_s[known[:, joint]]
        gaps_s = np.diff(seen_s, prepend=-np.inf, append=np.inf)[np.searchsorted(seen_s, times_s)]
        brief = ~known[:, joint] & (gaps_s <= params.LONGEST_BRIDGE_S)
        path = [np.interp(times_s[brief], seen_s, x) for x in from_hips[known[:, joint], joint].T]
        bridged[brief, joint] = joints[brief, Joint.HIP_CENTRE] + np.transpose(path)
    return bridged


def _why_too_few(known: Array) -> str:
    seen = known.sum(axis=0)
    if seen.min() == seen.max():
        return "a body is tracked too briefly; stay in view for three seconds"
    name = Joint(int(seen.argmin())).name.lower().replace("_", " ")
    return f"the joint '{name}' is not tracked; keep the whole body in view"


def _wobble(joints: Array) -> Array:
    sizes = lengths(bones(joints))
    usual = np.median(sizes, axis=0)
    return np.asarray(abs(sizes - usual).sum(axis=1) / max(usual.sum(), params.ALL_BONES_M[0]))


def _is_human(joints: Array) -> bool:
    heights = joints[..., 1].mean(axis=0)
    upright = heights[Joint.HEAD] > heights[Joint.HIP_CENTRE] > heights[ANKLES].max()
    all_bones_m = lengths(bones(joints)).sum(axis=1).mean()
    return bool(upright and params.ALL_BONES_M[0] < all_bones_m < params.ALL_BONES_M[1])


def _quality(seconds: float, wobble: float) -> tuple[float, str]:
    length = min((seconds - params.LEAST_S) / (params.GOOD_S - params.LEAST_S), 1)
    steadiness = min((params.MOST_WOBBLE - wobble) / (params.MOST_WOBBLE - params.FAIR_WOBBLE), 1)
    if length < steadiness:
        return length * steadiness, "stay wholly in view for three seconds or more"
    advice = "limbs are tracked unsteadily; face the sensor and carry nothing"
    return length * steadiness, advice if steadiness < 1 else ""


def _responsiveness(joints: Array, frames_per_s: float) -> tuple[float, str]:
    """Returns a quality for how quick a movement the frame rate and the smoothing let through."""
    steps = np.diff(joints - joints[:, [Joint.HIP_CENTRE]], axis=0)
    per_s = frames_per_s * abs(np.diff(steps, axis=0)).mean() / max(abs(steps).mean(), 1e-9)
    quality = float(np.interp(per_s, params.RESPONSIVE_PER_S, (params.SLUGGISH_QUALITY, 1)))
    return quality, "raise the tracker's frame rate, and turn its smoothing down"


def _without_tilt(joints: Array) -> Array:
    """Takes out the sensor's tilt up or down, judged by the line from ankles to shoulders."""
    _, y, z = joints[:, Joint.SHOULDER_CENTRE].mean(axis=0) - joints[:, ANKLES].mean(axis=(0, 1))
    tilt = np.arctan2(z, y)
    cos, sin = np.cos(tilt), np.sin(tilt)
    return np.asarray(joints @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], np.float32))


def _near_side_left(joints: Array, frames_per_s: float) -> Array:
    """Mirrors the frames that show the right side.

    A tracker measures the near limbs and guesses the far ones, so near and far differ much
    more than left and right do.
    """
    right_nearer_m = (joints[:, _LEFT, 2] - joints[:, _RIGHT, 2]).mean(axis=1)
    span = max(round(params.TURN_S * frames_per_s), 1)
    turned = uniform_filter1d(right_nearer_m, span) > params.TURNED_M
    seen = joints.copy()
    seen[turned] = joints[turned][:, MIRRORED] * [-1, 1, 1]
    return seen
