"""Simulates a millimetre-wave portal. The scans look the part, but model no electromagnetics."""

import cv2
import numpy as np

from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson

PIXEL_M = 0.007
_ROWS, _COLUMNS = 368, 288
FLOOR_ROW = _ROWS - 12
_FINE = 3  # the body is drawn this much finer than it is scanned
_GIRTH_PER_BUILD = 0.09
_GIRTH_SPREAD, _LENGTH_SPREAD = 0.045, 0.025  # of each part on its own, between people

# In shares of stature, a row is the depth under the crown, and a man's and a woman's half width.
_TRUNK = np.array(
    [
        (0.090, 0.031, 0.029),
        (0.140, 0.034, 0.030),  # neck
        (0.165, 0.062, 0.055),
        (0.185, 0.108, 0.098),  # shoulders
        (0.270, 0.094, 0.087),  # chest
        (0.330, 0.087, 0.079),
        (0.380, 0.087, 0.080),  # waist
        (0.440, 0.095, 0.098),
        (0.500, 0.099, 0.107),  # hips
        (0.530, 0.090, 0.098),
    ]
)
# A limb's row is the length of the stretch before a point, and the half width there.
_ARM = np.array(
    [
        (0, 0.031),
        (0.08, 0.028),
        (0.08, 0.022),
        (0.05, 0.024),
        (0.10, 0.014),
        (0.04, 0.020),
        (0.05, 0.008),
    ]
)
_ELBOW = 3  # the first stretch of the forearm
_LEG = np.array(
    [(0, 0.051), (0.10, 0.045), (0.12, 0.030), (0.08, 0.033), (0.14, 0.018), (0.04, 0.024)]
)


def capture(person: SimulatedPerson, visit: int) -> Recording:
    """Returns a passive scan indoors, with the arms held out and down."""
    return Recording(passive_scan(person, visit)[np.newaxis])


def passive_scan(person: SimulatedPerson, visit: int, arms_raised: bool = False) -> np.ndarray:
    """Returns a scan in which the body glows evenly, except behind what it carries."""
    random = person.during(visit, "mmw scan")
    glow = coverage(person, visit, arms_raised)
    if random.random() < 0.5:  # a phone or a buckle
        row = round(FLOOR_ROW - person.stature_m / PIXEL_M * random.uniform(0.45, 0.6))
        column = _COLUMNS // 2 + random.integers(-18, 10)
        glow[row : row + random.integers(5, 18), column : column + 9] *= 0.55
    room = cv2.resize(random.normal(50, 3, (3, 3)).astype(np.float32), (_COLUMNS, _ROWS))
    scan = room + random.uniform(125, 150) * cv2.GaussianBlur(glow, (0, 0), 1.2)
    scan += random.normal(0, 1.5, (_ROWS, 1))  # each receiver has its own gain
    noisy = scan + 4 * random.standard_normal(scan.shape, np.float32)
    return np.asarray(noisy.clip(0, 255), np.uint8)


def coverage(person: SimulatedPerson, visit: int, arms_raised: bool) -> np.ndarray:
    """Returns the share of each pixel of a scan that the body covers."""
    shape, pose = person.lifelong("mmw shape"), person.during(visit, "mmw pose")
    girth = np.exp(_GIRTH_PER_BUILD * person.build)

    def own(table: np.ndarray) -> np.ndarray:
        spread = shape.normal(0, (_LENGTH_SPREAD, _GIRTH_SPREAD), table.shape)
        varied: np.ndarray = table * (1 + spread) * (1, girth)
        return varied

    trunk = own(np.column_stack([np.diff(_TRUNK[:, 0], prepend=0), _TRUNK[:, 1 + person.female]]))
    depths, halves = trunk[:, 0].cumsum(), trunk[:, 1]
    arm, leg = own(_ARM), own(_LEG)
    leg[:, 0] *= (1 - leg[-1, 1] - depths[-2]) / leg[:, 0].sum()
    head = (0.044, 0.064) * (1 + shape.normal(0, _GIRTH_SPREAD, 2))

    flank = np.column_stack([halves, depths])
    parts = [np.vstack([flank, flank[::-1] * (-1, 1)]), _oval(np.array([0, head[1]]), head)]
    for side in (-1, 1):
        lift, bend = (128.0, 48.0) if arms_raised else (32.0, 0.0)
        lift, bend = lift + pose.normal(0, 3), bend + pose.normal(0, 2)
        arm_degrees = lift + bend * (np.arange(len(arm)) >= _ELBOW)
        leg_degrees = np.full(len(leg), pose.normal(4.5, 1))
        limbs = _limb((halves[3] - 0.012, depths[3] + 0.025), arm, arm_degrees)
        limbs += _limb((halves[-2] - leg[0, 1], depths[-2]), leg, leg_degrees)
        parts += [part * (side, 1) for part in limbs]

    scale = person.stature_m / PIXEL_M * _FINE * pose.normal(1, 0.003)
    lean, narrowing = pose.normal(0, 0.012), np.cos(pose.normal(0, 0.12))
    to_frame = scale * np.array([[narrowing, lean], [-lean, 1]])
    between_feet = _FINE * np.array([_COLUMNS / 2 + pose.normal(0, 3), FLOOR_ROW])
    drawn = np.zeros((_ROWS * _FINE, _COLUMNS * _FINE), np.uint8)
    for part in parts:
        corners = (part - (0, 1)) @ to_frame + between_feet
        cv2.fillPoly(drawn, [np.rint(corners).astype(np.int32)], (255,))
    scanned = cv2.resize(drawn, (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA)
    return scanned.astype(np.float32) / 255


def _limb(
    joint: tuple[float, float], stretches: np.ndarray, degrees: np.ndarray
) -> list[np.ndarray]:
    """Returns tapered segments with round ends; `degrees` are outwards from straight down."""
    angles = np.radians(degrees)
    along = np.column_stack([np.sin(angles), np.cos(angles)])
    centres = joint + (along * stretches[:, :1]).cumsum(axis=0)
    across = along[:, ::-1] * (1, -1) * stretches[:, 1:]
    ends = [_oval(centre, half) for centre, half in zip(centres, stretches[:, 1], strict=True)]
    return [np.vstack([centres + across, (centres - across)[::-1]]), *ends]


def _oval(centre: np.ndarray, radii: np.ndarray) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    points: np.ndarray = centre + radii * np.column_stack([np.cos(turn), np.sin(turn)])
    return points
