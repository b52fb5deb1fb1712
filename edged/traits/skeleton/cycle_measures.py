"""Measures each gait cycle, as the Kinect project does (Standen, Vadakattu and Vincent 2018)."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.matchers.vector import vector_features
from edged.traits.skeleton import parameters as params
from edged.traits.skeleton.bones import ankle_gap, bones, lengths
from edged.traits.skeleton.pictures import marked_curve
from edged.traits.skeleton.walk import Walk, tracked_walk
from edged.traits.trace import Trace
from edged.vision.arrays import Array, unit_length
from sensors.joints import Joint

# Each bone is named by the joint at which it ends; left comes before right.
_TRUNK = [Joint.SPINE, Joint.SHOULDER_CENTRE, Joint.HEAD]
_UPPER_ARMS = [Joint.ELBOW_LEFT, Joint.ELBOW_RIGHT]
_FOREARMS = [Joint.WRIST_LEFT, Joint.WRIST_RIGHT]
_THIGHS = [Joint.KNEE_LEFT, Joint.KNEE_RIGHT]
_SHINS = [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]
_ACROSS = [Joint.SHOULDER_LEFT, Joint.HIP_LEFT], [Joint.SHOULDER_RIGHT, Joint.HIP_RIGHT]


def extract_anthropometrics(sample: Sample, trace: Trace) -> Features:
    """Returns the body's lengths in each cycle, or over the whole sample of someone who stands."""
    walk = tracked_walk(sample, trace)
    cycles = gait_cycles(walk, trace) or [slice(None)]
    return vector_features(_anthropometrics(walk, cycles), walk.quality, walk.advice)


def extract_gait_angles(sample: Sample, trace: Trace) -> Features:
    walk = tracked_walk(sample, trace)
    return vector_features(_gait(walk, _some_cycles(walk, trace)), walk.quality, walk.advice)


def extract_body(sample: Sample, trace: Trace) -> Features:
    walk = tracked_walk(sample, trace)
    cycles = _some_cycles(walk, trace)
    rows = np.hstack([_anthropometrics(walk, cycles), _gait(walk, cycles)])
    return vector_features(rows, walk.quality, walk.advice)


def _some_cycles(walk: Walk, trace: Trace) -> list[slice]:
    cycles = gait_cycles(walk, trace)
    if not cycles:
        raise Unusable("no whole gait cycle; walk at least four steps in view")
    return cycles


def _anthropometrics(walk: Walk, cycles: list[slice]) -> Array:
    """Returns every bone's length, arm and leg lengths, shoulder and hip widths, and height."""
    sizes = lengths(bones(walk.joints))
    arms = sizes[:, _UPPER_ARMS] + sizes[:, _FOREARMS]
    legs = sizes[:, _THIGHS] + sizes[:, _SHINS]
    widths = lengths(walk.joints[:, _ACROSS[0]] - walk.joints[:, _ACROSS[1]])
    height = sizes[:, _TRUNK].sum(axis=1) + legs.mean(axis=1)
    measures = np.column_stack([sizes[:, 1:], arms, legs, widths, height])
    return np.stack([measures[cycle].mean(axis=0) for cycle in cycles])


def _gait(walk: Walk, cycles: list[slice]) -> Array:
    """Returns stride, speed and duration, then the mean and the swing of each angle."""
    angles = _angles(walk.joints) * params.METRES_PER_RADIAN
    gap = ankle_gap(walk.joints)
    rows = []
    for cycle in cycles:
        # Stride comes from the feet, so that a treadmill or a panning sensor changes nothing.
        stride = sum(step.max() for step in np.array_split(gap[cycle], 2))
        seconds = np.ptp(walk.times_s[cycle])
        pace = [stride, stride / seconds, seconds * params.METRES_PER_SECOND]
        rows.append([*pace, *angles[cycle].mean(axis=0), *angles[cycle].std(axis=0)])
    return np.array(rows)


def _angles(joints: Array) -> Array:
    """Returns each limb's elevation from the vertical, then the bend of elbows and knees."""
    limbs = unit_length(bones(joints))
    upper, lower = limbs[:, _UPPER_ARMS + _THIGHS], limbs[:, _FOREARMS + _SHINS]
    cosines = np.hstack([-upper[..., 1], -lower[..., 1], (upper * lower).sum(axis=2)])
    return np.asarray(np.arccos(cosines.clip(-1, 1)))


def gait_cycles(walk: Walk, trace: Trace) -> list[slice]:
    """Returns the frames from each heel strike to the same foot's next; they overlap by a step."""
    gap = gaussian_filter1d(ankle_gap(walk.joints), params.SMOOTHING_S * walk.frames_per_s)
    span = 2 * max(round(params.HALF_STEP_S * walk.frames_per_s), 1) + 1
    has_risen = gap > minimum_filter1d(gap, span) + params.LEAST_RISE_M
    widest = (gap == maximum_filter1d(gap, span)) & has_risen
    strikes = np.flatnonzero(widest[1:-1]) + 1
    trace.picture("ankle gap and heel strikes", lambda: marked_curve(walk.times_s, gap, strikes))
    return [
        slice(start, end + 1)
        for start, end in zip(strikes, strikes[2:], strict=False)
        if params.CYCLE_S[0] < walk.times_s[end] - walk.times_s[start] < params.CYCLE_S[1]
    ]
