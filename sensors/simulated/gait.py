"""Simulates a walk past a fixed camera, from the side, while light drifts and leaves flicker."""

from dataclasses import dataclass

import cv2
import numpy as np

from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson

FRAMES = 36
FRAMES_PER_S = 15
HEIGHT_PX, WIDTH_PX = 80, 160
_PX_PER_M = 36
_SUPERSAMPLING = 2
_SUBPIXEL_BITS = 4
_FOLDS = 0.006  # statures: each person's own bulges of body, hair and clothes

# Each has a mean, and spreads between people and between visits. Lengths are shares of stature.
_MANNER = {
    "leg": (0.50, 0.014, 0.002),
    "arm": (0.36, 0.014, 0.002),
    "head": (0.056, 0.004, 0.001),
    "head_forward": (0.02, 0.008, 0.003),
    "chest": (0.068, 0.007, 0.002),
    "belly": (0.062, 0.008, 0.002),
    "seat": (0.068, 0.007, 0.002),
    "hollow_back": (0.008, 0.009, 0.002),
    "collar": (0.034, 0.006, 0.002),
    "neck": (0.022, 0.004, 0.001),
    "stoop": (0.0, 0.01, 0.002),
    "hem": (0.0, 0.012, 0.003),
    "sleeve": (0.022, 0.004, 0.001),
    "cuff": (0.022, 0.004, 0.001),
    "knee_bend_rad": (0.1, 0.05, 0.015),
    "knee_lag_rad": (0.5, 0.15, 0.04),
    "thigh": (0.047, 0.004, 0.0015),
    "calf": (0.031, 0.004, 0.0015),
    "shoe": (0.105, 0.008, 0.003),
    "lean_rad": (0.03, 0.025, 0.012),
    "hip_swing_rad": (0.36, 0.03, 0.012),
    "knee_lift_rad": (0.95, 0.13, 0.03),
    "arm_swing_rad": (0.32, 0.08, 0.035),
    "arm_carriage_rad": (-0.05, 0.055, 0.02),
    "elbow_rad": (0.35, 0.14, 0.04),
    "strides_per_s": (0.98, 0.05, 0.02),
}


@dataclass(frozen=True)
class _Limb:
    """Holds a tapering strip through joints (frame, joint, forward and down), in statures."""

    joints: np.ndarray
    radii: tuple[float, ...]

    def outlines(self, folds: np.random.Generator) -> np.ndarray:
        count = len(self.radii)
        places = np.linspace(0, count - 1, 2 * count - 1)
        between = np.maximum(1 - np.abs(places[:, np.newaxis] - np.arange(count)), 0)
        points = between @ self.joints
        along = np.gradient(points, axis=1)
        across = along[..., ::-1] * (1, -1) / np.linalg.norm(along, axis=2, keepdims=True)
        front, back = between @ self.radii + folds.normal(0, _FOLDS, (2, len(places)))
        sides = points + across * front[:, np.newaxis], points - across * back[:, np.newaxis]
        return np.concatenate([sides[0], sides[1][:, ::-1]], axis=1)


def capture(person: SimulatedPerson, visit: int) -> Recording:
    random = person.during(visit, "gait scene")
    cover = coverage(person, visit)
    wall = cv2.resize(random.uniform(140, 200, (6, 12)), (WIDTH_PX, HEIGHT_PX)).astype(np.float32)
    clothes = np.repeat(random.uniform(25, 85, 2), HEIGHT_PX // 2).astype(np.float32)
    frames = wall + cover * (clothes[:, np.newaxis] - wall)
    leaves = frames[:, :8, -30:]
    leaves -= 60 * random.integers(0, 2, leaves.shape)
    frames *= np.linspace(1, random.uniform(0.85, 1.15), FRAMES, dtype=np.float32)[:, None, None]
    pixels = frames.astype(np.uint8) + (random.integers(0, 256, frames.shape, np.uint8) >> 5)
    return Recording(pixels, np.arange(FRAMES) / FRAMES_PER_S)


def coverage(person: SimulatedPerson, visit: int) -> np.ndarray:
    """Returns the share of each pixel of `capture` that the walker covers."""
    random = person.during(visit, "gait")
    mean, between, within = np.array(list(_MANNER.values())).T
    own = mean + between * person.lifelong("gait").normal(size=len(mean)).clip(-2.5, 2.5)
    manner = dict(zip(_MANNER, own + within * random.normal(size=len(mean)), strict=True))
    strides = (np.arange(FRAMES) - FRAMES / 2) / FRAMES_PER_S * manner["strides_per_s"]
    parts = _body(person, manner, 2 * np.pi * (strides + random.random()))

    forward = strides * 4 * manner["leg"] * np.sin(manner["hip_swing_rad"])
    floor = np.concatenate(parts, axis=1)[..., 1].max(axis=1)
    hips = np.stack([forward, -floor], axis=1)[:, np.newaxis]
    stature_px = person.stature_m * _PX_PER_M * random.normal(1, 0.015)
    scale = stature_px * np.array([random.choice([-1, 1]), 1])
    origin = (WIDTH_PX / 2 + random.normal(0, 2), HEIGHT_PX - 3 - random.random())
    fine = _SUPERSAMPLING << _SUBPIXEL_BITS
    outlines = [(((part + hips) * scale + origin) * fine).astype(np.int32) for part in parts]

    drawn = np.zeros((FRAMES, HEIGHT_PX * _SUPERSAMPLING, WIDTH_PX * _SUPERSAMPLING), np.uint8)
    for part in outlines:
        for frame, outline in zip(drawn, part, strict=True):
            cv2.fillPoly(frame, [outline], (255,), shift=_SUBPIXEL_BITS)
    strip = drawn.reshape(-1, drawn.shape[2])
    shrunk = cv2.resize(strip, (WIDTH_PX, FRAMES * HEIGHT_PX), interpolation=cv2.INTER_AREA)
    return shrunk.reshape(FRAMES, HEIGHT_PX, WIDTH_PX) / np.float32(255)


def _body(person: SimulatedPerson, manner: dict[str, float], phase: np.ndarray) -> list[np.ndarray]:
    """Returns the outline of each part in each frame, with the hips at the origin."""
    girth = 1 + 0.04 * person.build
    folds = person.lifelong("gait outline")
    hips = np.zeros((len(phase), 2))
    spine = -_downward(np.full_like(phase, -manner["lean_rad"])) * (1 - manner["leg"] - 0.14)
    waist = 0.4 * spine + (manner["hollow_back"], 0)
    head = spine + np.array([manner["head_forward"], -0.075])
    hem = -0.15 * spine + (manner["hem"], 0)
    chest = 0.75 * spine - (manner["stoop"], 0)
    trunk = np.stack([hem, hips, waist, chest, spine, head], axis=1)
    depths = [manner[part] for part in ("thigh", "seat", "belly", "chest", "collar", "neck")]
    skull = _downward(np.linspace(0, 2 * np.pi, 12)) * (manner["head"], 0.065)
    skull += folds.normal(0, _FOLDS, skull.shape)
    limbs = [_Limb(trunk, tuple(girth * depth for depth in depths))]
    for side in (phase, phase + np.pi):
        thigh = 0.08 + manner["hip_swing_rad"] * np.sin(side)
        lift = np.maximum(np.cos(side + manner["knee_lag_rad"]), 0) ** 2
        shin = thigh - manner["knee_bend_rad"] - manner["knee_lift_rad"] * lift
        knee = _downward(thigh) * manner["leg"] / 2
        ankle = knee + _downward(shin) * (manner["leg"] / 2 - 0.02)
        sole = _downward(np.pi / 2 + 0.7 * shin) * manner["shoe"]
        leg = (girth * manner["thigh"], girth * manner["calf"], manner["cuff"])
        upper = manner["arm_carriage_rad"] - manner["arm_swing_rad"] * np.sin(side)
        shoulder = 0.88 * spine
        elbow = shoulder + _downward(upper) * 0.45 * manner["arm"]
        hand = elbow + _downward(1.3 * upper + manner["elbow_rad"]) * 0.55 * manner["arm"]
        limbs += [
            _Limb(np.stack([hips, knee, ankle], axis=1), leg),
            _Limb(np.stack([ankle - 0.25 * sole, ankle + sole], axis=1), (0.022, 0.012)),
            _Limb(np.stack([shoulder, elbow, hand], axis=1), (0.028, manner["sleeve"], 0.014)),
        ]
    return [head[:, np.newaxis] + skull, *(limb.outlines(folds) for limb in limbs)]


def _downward(angles_rad: np.ndarray) -> np.ndarray:
    """Returns unit vectors that are swung forward from straight down."""
    return np.stack([np.sin(angles_rad), np.cos(angles_rad)], axis=-1)
