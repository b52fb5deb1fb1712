"""Simulates a head and shoulders, as a time-of-flight camera sees them from about a metre.

The head is a stack of ellipses with smooth swellings for its features. Lengths are millimetres
from the middle of the head: x to the right, y down, z away from the camera.
"""

import cv2
import numpy as np

from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson

FOCAL_PX = 365.0
_SHAPE = (168, 136)
_NOISE_MM = 1.8
_STEP_MM = 4
_POSE_SPREAD_DEGREES = (6.0, 10.0, 4.0)  # pitch, yaw, roll
_SKIN_MM = 10  # points this near to a pixel's nearest lie on the same surface

_LEVELS = np.arange(-116, 118, 1.5)
_ANGLES = np.linspace(-2.2, 2.2, 230)  # around the head, from the middle of the face
_ARC_MM = 76 * _ANGLES
# People differ least around the nose and eyes, whose layout is what makes a face.
_FREEDOM = np.clip(np.hypot(_ARC_MM, _LEVELS[:, np.newaxis] - 10) / 65, 0.58, 1) ** 2

# A row is the level, the half-width, and how far the front stands before the middle of the head.
_OUTLINE = np.array(
    [
        (-116, 8, 10),
        (-108, 36, 46),
        (-90, 60, 72),
        (-60, 74, 89),
        (-30, 76, 95),
        (10, 73, 94),
        (50, 65, 95),
        (80, 52, 92),
        (100, 36, 89),
        (111, 22, 78),
        (117, 8, 56),
    ]
)
# A row is the arc from the midline, level, spread across and down, height; each is mirrored.
_FEATURES = np.array(
    [
        (0, 28, 8, 9, 10.5),  # tip of the nose
        (0, 8, 6, 14, 5.0),  # bridge
        (12, 32, 5, 6, 4.0),  # wings
        (27, -8, 14, 10, -9.0),  # eye sockets
        (28, -27, 18, 7, 3.0),  # brows
        (44, 22, 16, 16, 5.0),  # cheeks
        (0, 54, 17, 5, 2.8),  # upper lip
        (0, 68, 15, 4, 2.3),  # lower lip
        (0, 94, 15, 9, 1.5),  # chin
        (128, 8, 6, 16, 15.0),  # ears
    ]
)
_FEATURE_RANGE = np.array([0.1, 0.07, 0.15, 0.15, 0.2])  # between people, as a share either way


def capture(person: SimulatedPerson, visit: int) -> Recording:
    random = person.during(visit, "depth face")
    turn = cv2.Rodrigues(np.radians(random.normal(0, _POSE_SPREAD_DEGREES)))[0]
    place = (random.normal(0, 10), random.normal(-30, 8), random.uniform(860, 1080))
    return view(person, visit, turn, np.array(place))


def view(person: SimulatedPerson, visit: int, turn: np.ndarray, place_mm: np.ndarray) -> Recording:
    """Renders the head under a rotation matrix, with its middle at a place before the camera."""
    random = person.during(visit, "depth face surface")
    points = np.concatenate([_head(person, random) @ turn.T, _neck_and_shoulders(person)])
    depth = _photograph(points + place_mm)
    measured = _STEP_MM * np.rint((depth + random.normal(0, _NOISE_MM, _SHAPE)) / _STEP_MM)
    measured[(depth == 0) | (random.random(_SHAPE) < 0.003)] = 0
    return Recording(measured.astype(np.uint16)[np.newaxis], focal_px=FOCAL_PX)


def _head(person: SimulatedPerson, today: np.random.Generator) -> np.ndarray:
    own = person.lifelong("depth face")
    features = _FEATURES * (1 + _FEATURE_RANGE * own.uniform(-1, 1, _FEATURES.shape))
    arc, level, across, down, height = features.T
    sideways = _bells(_ARC_MM, arc, across) + _bells(_ARC_MM, -arc, across)
    relief = (_bells(_LEVELS, level, down) * height) @ sideways.T
    hair = 1 / (1 + np.exp((_LEVELS[:, np.newaxis] - own.uniform(-92, -68)) / 4))
    mouth = _bells(_LEVELS, np.array([62]), np.array([22]))
    skull, flesh = _undulation(own, 5, (6, 9)), _undulation(own, 2.6, (13, 19))
    relief += _FREEDOM * (skull + skull[:, ::-1] + flesh + flesh[:, ::-1]) / 2
    relief += own.uniform(0, 12) * hair
    relief += _undulation(own, 1, (13, 19)) * (0.6 + 4 * hair)
    relief += _undulation(today, 1, (13, 19)) * (0.7 + 1.5 * mouth + 2 * hair)

    half_width, front = (np.interp(_LEVELS, _OUTLINE[:, 0], _OUTLINE[:, at]) for at in (1, 2))
    x = (half_width[:, np.newaxis] + relief) * np.sin(_ANGLES)
    z = -(front[:, np.newaxis] + relief) * np.cos(_ANGLES)
    y = np.broadcast_to(_LEVELS[:, np.newaxis], x.shape)
    size = (person.stature_m / 1.72) ** 0.4 * own.uniform(0.945, 1.055, 3)
    size[0] *= 1 + 0.02 * person.build
    points: np.ndarray = np.stack([x, y, z], axis=-1).reshape(-1, 3) * size
    return points


def _bells(positions: np.ndarray, centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    bells: np.ndarray = np.exp(-0.5 * ((positions[:, np.newaxis] - centres) / spreads) ** 2)
    return bells


def _undulation(random: np.random.Generator, size_mm: float, knots: tuple[int, int]) -> np.ndarray:
    """Returns smooth random relief over the whole head."""
    heights = random.normal(0, size_mm, knots)
    return cv2.resize(heights, (len(_ANGLES), len(_LEVELS)), interpolation=cv2.INTER_CUBIC)


def _neck_and_shoulders(person: SimulatedPerson) -> np.ndarray:
    y, x = np.mgrid[60:290:2.0, -210:210:2.0]
    girth = 1 + 0.06 * person.build
    half_width: np.ndarray = girth * np.interp(y, (135, 155, 200, 290), (54, 75, 185, 215))
    inside = np.abs(x) < half_width
    x, y, half_width = x[inside], y[inside], half_width[inside]
    thickness = girth * np.interp(y, (140, 290), (54, 110))
    return np.stack([x, y, 20 - thickness * np.sqrt(1 - (x / half_width) ** 2)], axis=-1)


def _photograph(points: np.ndarray) -> np.ndarray:
    """Returns the mean depth of the nearest surface in each pixel, or 0 where there is none."""
    height, width = _SHAPE
    x, y, z = points.T
    column = np.floor(FOCAL_PX * x / z + width / 2).astype(int)
    row = np.floor(FOCAL_PX * y / z + height / 2).astype(int)
    seen = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    pixel, z = (row * width + column)[seen], z[seen]
    nearest = np.full(height * width, np.inf)
    np.minimum.at(nearest, pixel, z)
    front = z < nearest[pixel] + _SKIN_MM
    sums = np.bincount(pixel, z * front, len(nearest))
    depth: np.ndarray = sums / np.maximum(np.bincount(pixel, front, len(nearest)), 1)
    return depth.reshape(_SHAPE)
