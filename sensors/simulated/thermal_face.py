"""Simulates the frames of a 160×120 radiometric Lepton, in hundredths of a kelvin.

Places on a face are in head widths from the point between the eyes, x right and y down.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson

WIDTH, HEIGHT = 160, 120
FOCAL_PX = 147.0  # 57° across
_NOISE_K = 0.05
_LENS_BLUR_PX = 0.6
_SKIN_PX = 64  # pixels a head width in the map of the skin
_Y, _X = (np.mgrid[-64:64, -48:48] / _SKIN_PX).astype(np.float32)


@dataclass(frozen=True)
class Scene:
    """Says where the person stands, and in what room."""

    distance_m: float = 0.45
    eyes_xy: tuple[float, float] = (80.0, 52.0)
    tilt_deg: float = 0.0
    turn_deg: float = 0.0
    room_c: float = 22.0
    glasses: bool = False


def capture(person: SimulatedPerson, visit: int) -> Recording:
    random = person.during(visit, "thermal scene")
    scene = Scene(
        distance_m=random.uniform(0.38, 0.52),
        eyes_xy=(random.uniform(60, 100), random.uniform(48, 58)),
        tilt_deg=random.normal(0, 4),
        turn_deg=random.normal(0, 4),
        room_c=random.uniform(18, 27),
        glasses=person.lifelong("glasses").random() < 0.2 and random.random() < 0.7,
    )
    return Recording(render(person, visit, scene)[np.newaxis])


def render(person: SimulatedPerson, visit: int, scene: Scene) -> np.ndarray:
    random = person.during(visit, "thermal frame")
    shape = person.lifelong("head shape")
    width_m = (0.148 if person.female else 0.154) + 0.003 * person.build + shape.normal(0, 0.004)
    x, y = _head_coordinates(scene, FOCAL_PX * width_m / scene.distance_m)
    celsius = _room(random, scene.room_c)

    crown, chin, jaw = shape.normal((0.72, 0.76, 2.3), (0.04, 0.04, 0.2))
    neck = (np.abs(x) < 0.34 + 0.02 * person.build) & (y > 0)
    celsius[neck] = 33.8
    shoulders = y > chin + random.uniform(0.1, 0.3) + 0.12 * x**2 + 0.03 * x**4
    celsius[shoulders] = scene.room_c + random.uniform(0.3, 0.5) * (34 - scene.room_c)

    head = np.abs(2 * x) ** jaw + np.abs(y / np.where(y < 0, crown, chin)) ** jaw < 1
    # The face is the front of a cylinder, so a turn moves its middle more than its edges.
    turned = np.sin(np.arcsin(np.clip(2 * x, -1, 1)) - np.float32(np.radians(scene.turn_deg))) / 2
    columns, rows = (turned - _X[0, 0]) * _SKIN_PX, (y - _Y[0, 0]) * _SKIN_PX
    skin = _skin(person, visit, scene)
    celsius[head] = cv2.remap(skin, columns, rows, cv2.INTER_LINEAR)[head]

    seen = cv2.GaussianBlur(celsius, (0, 0), _LENS_BLUR_PX)
    seen = seen + random.normal(0, _NOISE_K, seen.shape)
    return np.asarray(np.rint((seen + 273.15) * 100), np.uint16)


def _head_coordinates(scene: Scene, width_px: float) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    places = (columns - scene.eyes_xy[0] + 1j * (rows - scene.eyes_xy[1])) / width_px
    upright = (places * np.exp(-1j * np.radians(scene.tilt_deg))).astype(np.complex64)
    return upright.real, upright.imag


def _room(random: np.random.Generator, room_c: float) -> np.ndarray:
    """Returns an uneven wall with a radiator and a hot lamp at its sides."""
    celsius: np.ndarray = room_c + 0.5 * _blotches(random, (HEIGHT, WIDTH), 4)
    left, top = random.integers((0, 30), (12, 90))
    celsius[top : top + 28, left : left + 16] += random.uniform(0, 18)
    column, row = random.integers((145, 5), (158, 40)).tolist()
    cv2.circle(celsius, (column, row), 5, (random.uniform(30, 70),), cv2.FILLED)
    return celsius


def _skin(person: SimulatedPerson, visit: int, scene: Scene) -> np.ndarray:
    own, today = person.lifelong("thermal skin"), person.during(visit, "thermal skin")
    eye, brow, nose, mouth = own.normal((0.21, -0.12, 0.24, 0.46), (0.012, 0.015, 0.025, 0.025))
    features = [  # x (mirrored), y, half width, half height, kelvins
        (eye - 0.1, 0.0, 0.05, 0.05, 1.2),
        (eye + 0.02, 0.01, 0.07, 0.02, -0.6),
        (eye, brow, 0.11, 0.028, -1.2),
        (0.29, 0.25, 0.11, 0.13, -1.1),
        (0.0, nose, 0.06, 0.09, -1.3 + today.normal(0, 0.4)),
        (0.06, nose + 0.07, 0.03, 0.02, -0.7 + today.normal(0, 0.4)),
        (0.0, mouth + today.normal(0, 0.01), 0.13, 0.03, 0.8),
        (0.0, mouth + 0.17, 0.14, 0.07, -0.5),
    ]
    celsius = np.full(_X.shape, today.normal(34.2, 0.4), np.float32)
    for x, y, half_width, half_height, kelvins in features:
        wide, high, strong = own.lognormal(0, (0.15, 0.15, 0.3))
        across = np.exp(-0.5 * ((np.abs(_X[0]) - x) / (half_width * wide)) ** 2)
        down = np.exp(-0.5 * ((_Y[:, 0] - y) / (half_height * high)) ** 2)
        celsius += kelvins * strong * np.outer(down, across)
    perfusion = _blotches(own, _X.shape, 14)
    celsius += 0.25 * perfusion + 0.17 * perfusion[:, ::-1] + 0.7 * _vessels(own)
    celsius += 0.13 * _blotches(today, _X.shape, 12) - 5 * _X**4

    hairline = own.normal(-0.52, 0.05) + own.uniform(0, 0.8) * _X**2 + today.normal(0, 0.01)
    bare = 1 - own.uniform(0.15, 0.7) * np.clip((hairline - _Y) / 0.05, 0, 1)
    if scene.glasses:
        lenses = np.abs((np.abs(_X) - eye - 0.01) / 0.17) ** 3 + np.abs(_Y / 0.11) ** 3 < 1
        bare[lenses | (np.abs(_Y + 0.03) < 0.012)] = 0.25
    return np.asarray(scene.room_c + bare * (celsius - scene.room_c), np.float32)


def _vessels(random: np.random.Generator) -> np.ndarray:
    """Returns wandering lines that cross here and there, blurred as heat reaches the skin."""
    count, steps = 22, 9
    headings = random.uniform(0, 2 * np.pi, (count, 1))
    headings = headings + random.normal(0, 0.35, (count, steps)).cumsum(axis=1)
    starts = random.uniform((20, 28), (76, 104), (count, 1, 2))
    paths = starts + 3 * np.stack([np.cos(headings), np.sin(headings)], axis=-1).cumsum(axis=1)
    lines = np.zeros(_X.shape, np.float32)
    cv2.polylines(lines, list(paths.astype(np.int32)), False, (1.0,))
    return 2 * cv2.GaussianBlur(lines, (0, 0), 1.1)


def _blotches(random: np.random.Generator, shape: tuple[int, ...], across: int) -> np.ndarray:
    coarse = random.standard_normal((across * shape[0] // shape[1], across), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
