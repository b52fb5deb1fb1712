"""Simulates a three-second walk towards a body tracker, in metres, with y up from the floor."""

import numpy as np

from sensors.joints import Joint
from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson
from sensors.trackers import FRAMES_PER_SECOND

# These are shares of stature in ANSUR II (Gordon et al. 2012): men's and women's mean, deviation.
_PROPORTIONS = {
    "ankle_height": (0.0415, 0.0385, 0.003),
    "shin": (0.238, 0.248, 0.009),
    "thigh": (0.233, 0.233, 0.011),
    "trunk": (0.351, 0.338, 0.013),
    "neck": (0.061, 0.065, 0.007),
    "shoulder_drop": (0.044, 0.037, 0.008),
    "shoulder_breadth": (0.237, 0.224, 0.010),
    "pelvis_breadth": (0.157, 0.168, 0.010),
    "upper_arm": (0.191, 0.191, 0.006),
    "forearm": (0.153, 0.148, 0.006),
    "palm": (0.066, 0.067, 0.003),
    "foot": (0.114, 0.112, 0.004),
}
# These are plausible, not measured: the mean, and deviations between people and between visits.
# Angles are in radians; a swing is half the range.
_HABITS = {
    "strides_per_s": (0.92, 0.06, 0.025),
    "hip_swing": (0.36, 0.04, 0.015),
    "knee_bend": (1.0, 0.1, 0.03),
    "leg_spread": (0.0, 0.02, 0.006),
    "toe_out": (0.12, 0.1, 0.03),
    "arm_swing": (0.28, 0.09, 0.04),
    "arm_carriage": (-0.05, 0.06, 0.025),
    "arm_spread": (0.12, 0.035, 0.012),
    "elbow_bend": (0.4, 0.11, 0.04),
    "lean": (0.04, 0.04, 0.015),
    "head_forward": (0.2, 0.1, 0.05),
}
_WALK_S = 3
_START_M = 4.8  # from the sensor
_SENSOR_HEIGHT_M = 1.0
_LIFELONG_OFFSET_M = 0.006  # a tracker places joints by the body's surface, not by its bones
_VISIT_OFFSET_M = 0.004  # clothes
_JITTER_M = 0.008
_LOST_SHARE = 0.002


def capture(person: SimulatedPerson, visit: int) -> Recording:
    times_s = np.arange(_WALK_S * FRAMES_PER_SECOND) / FRAMES_PER_SECOND
    joints = posed_joints(person, visit, times_s)
    random = person.during(visit, "tracker")
    joints += person.lifelong("tracker").normal(0, _LIFELONG_OFFSET_M, joints.shape[1:])
    joints += random.normal(0, _VISIT_OFFSET_M, joints.shape[1:])
    joints += random.normal(0, _JITTER_M, joints.shape)
    heading = random.normal(0, 0.08)
    cos, sin = np.cos(heading), np.sin(heading)
    joints = joints @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    joints += [random.normal(0, 0.15), -_SENSOR_HEIGHT_M, _START_M + random.normal(0, 0.1)]
    joints[random.random(joints.shape[:2]) < _LOST_SHARE] = np.nan
    return Recording(joints.astype(np.float32), times_s)


def posed_joints(person: SimulatedPerson, visit: int, times_s: np.ndarray) -> np.ndarray:
    """Returns noise-free (time, Joint, 3), walking from the origin towards −z, right side at +x."""
    size = _lengths_m(person)
    habit = _habits(person, visit)
    strides = habit["strides_per_s"] * times_s + person.during(visit, "first step").random()
    joints = np.zeros((len(times_s), len(Joint), 3))
    neck = _limb(-size["trunk"], -habit["lean"])
    joints[:, Joint.SPINE] = neck / 2
    joints[:, Joint.SHOULDER_CENTRE] = neck
    joints[:, Joint.HEAD] = neck + _limb(-size["neck"], -habit["head_forward"])
    for side, shoulder, hip in (
        (-1, Joint.SHOULDER_LEFT, Joint.HIP_LEFT),
        (1, Joint.SHOULDER_RIGHT, Joint.HIP_RIGHT),
    ):
        phase = 2 * np.pi * (strides + side / 4)
        joints[:, shoulder : shoulder + 4] = neck + _arm(size, habit, side, phase)
        joints[:, hip : hip + 4] = _leg(size, habit, side, phase)
    lower_ankle = joints[:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT], 1].min(axis=1, keepdims=True)
    joints[..., 1] += size["ankle_height"] - lower_ankle
    stride_m = 4 * (size["thigh"] + size["shin"]) * np.sin(habit["hip_swing"])
    joints[..., 2] -= stride_m * habit["strides_per_s"] * times_s[:, np.newaxis]
    return joints


def _lengths_m(person: SimulatedPerson) -> dict[str, float]:
    random = person.lifelong("limbs")
    shares = {name: random.normal(row[person.female], row[2]) for name, row in _PROPORTIONS.items()}
    for name in ("shoulder_breadth", "pelvis_breadth"):
        shares[name] *= 1 + 0.02 * person.build
    # A long trunk goes with short legs: the parts must add up to the stature.
    upright = ("ankle_height", "shin", "thigh", "trunk", "neck")
    usual = sum(_PROPORTIONS[name][person.female] for name in upright)
    scale = person.stature_m * usual / sum(shares[name] for name in upright)
    return {name: share * scale for name, share in shares.items()}


def _habits(person: SimulatedPerson, visit: int) -> dict[str, float]:
    always, today = person.lifelong("walk"), person.during(visit, "walk")
    return {
        name: always.normal(mean, between_people) + today.normal(0, between_visits)
        for name, (mean, between_people, between_visits) in _HABITS.items()
    }


def _arm(
    size: dict[str, float], habit: dict[str, float], side: int, phase: np.ndarray
) -> np.ndarray:
    """Returns shoulder, elbow, wrist and hand, from the base of the neck."""
    swing = habit["arm_carriage"] - habit["arm_swing"] * np.sin(phase)
    bent = swing + habit["elbow_bend"] * (1 - 0.3 * np.sin(phase))
    spread = side * habit["arm_spread"]
    # The joint lies inside the bony tip that the breadth is measured to.
    return _chain(
        np.array([side * 0.45 * size["shoulder_breadth"], -size["shoulder_drop"], 0]),
        _limb(size["upper_arm"], swing, spread),
        _limb(size["forearm"], bent, spread / 2),
        _limb(0.7 * size["palm"], bent),
    )


def _leg(
    size: dict[str, float], habit: dict[str, float], side: int, phase: np.ndarray
) -> np.ndarray:
    """Returns hip, knee, ankle and foot, from the centre of the hips."""
    swing = 0.1 + habit["hip_swing"] * np.sin(phase)
    # The knee bends while the leg swings forward, most of all just after toe-off.
    shin = swing - 0.1 - habit["knee_bend"] * np.maximum(np.cos(phase + 0.4), 0) ** 2
    spread = side * habit["leg_spread"]
    return _chain(
        np.array([side * 0.3 * size["pelvis_breadth"], 0, 0]),
        _limb(size["thigh"], swing, spread),
        _limb(size["shin"], shin, spread),
        _limb(0.7 * size["foot"], 1.2 + shin / 2, side * habit["toe_out"]),
    )


def _limb(length_m: float, forward: float | np.ndarray, outward: float = 0) -> np.ndarray:
    """Returns a limb that hangs down and is swung by two angles. A negative length points up."""
    parts = np.sin(outward), -np.cos(outward) * np.cos(forward), -np.cos(outward) * np.sin(forward)
    return np.asarray(length_m * np.stack(np.broadcast_arrays(*parts), axis=-1))


def _chain(*links: np.ndarray) -> np.ndarray:
    return np.asarray(np.stack(np.broadcast_arrays(*links), axis=1).cumsum(axis=1))
