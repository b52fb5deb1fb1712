"""Simulates a bare sole on a glass plate, from below: outline, toes, creases and friction ridges.

The sole is drawn once in its own frame, in millimetres with the toes at the top, and each visit
bends it a little and lays it on the plate. Only the three sizes marked ANSUR II (Gordon et al.
2012) are measured; the rest is drawn to look right.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import make_interp_spline

from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson

_PLATE_MM = np.array([180, 340])  # width and height
_SHARP_PX_PER_MM = 6.0
_WEBCAM_PX_PER_MM = 2.0  # also the scale at which the sole is drawn
_LENGTH_PER_STATURE = (0.153, 0.005)  # mean and deviation; ANSUR II
_BALL_PER_LENGTH = (0.376, 0.017)  # ANSUR II
_HEEL_PER_LENGTH = (0.270, 0.018)  # ANSUR II, at the widest; the sole is narrower
_RIDGE_PERIOD_MM = (0.62, 0.03)
_MINUTIA_GRAIN_MM = 0.9  # gives a minutia in about ten square millimetres

# Points lie across in ball breadths, big toe on the left, and back from the tip in foot lengths.
_OUTLINE = np.array([
    (-0.43, 0.16), (-0.20, 0.13), (0.10, 0.15), (0.40, 0.22), (0.50, 0.34), (0.45, 0.52),
    (0.37, 0.72), (0.33, 0.88), (0.20, 0.98), (0.00, 1.00), (-0.20, 0.97), (-0.31, 0.87),
    (-0.29, 0.70), (-0.27, 0.55), (-0.40, 0.39), (-0.50, 0.27),
])  # fmt: skip
_TOES = np.array([  # across, tip, radius
    (-0.30, 0.000, 0.150), (-0.03, 0.010, 0.085), (0.15, 0.045, 0.078), (0.31, 0.090, 0.072),
    (0.44, 0.155, 0.068),
])  # fmt: skip


@dataclass(frozen=True)
class _Sole:
    cover: np.ndarray  # 0 to 1
    skin: np.ndarray  # brightness, about 1
    length_mm: float


def capture(person: SimulatedPerson, visit: int, *, ridges: bool = True) -> Recording:
    """Returns a scan, or without `ridges` a webcam's picture, which is too coarse to show them."""
    random = person.during(visit, "footprint")
    sole = _draw_sole(person, random)
    px_per_mm = _SHARP_PX_PER_MM if ridges else _WEBCAM_PX_PER_MM
    size = tuple((_PLATE_MM * px_per_mm).astype(int).tolist())
    places = _lay_down(random)
    shading = 1 + 0.06 * _smooth_noise(random, 40)
    cover, skin = (cv2.remap(m, places, None, cv2.INTER_LINEAR) for m in (sole.cover, sole.skin))
    lit = 30 + cover * (random.uniform(120, 170) * skin * shading - 30)
    image = cv2.resize(lit, size)
    if ridges:
        contact = np.clip(0.8 + 0.35 * _smooth_noise(random, 4), 0, 1.2)
        depth = cv2.resize(random.uniform(12, 22) * cover * contact, size)
        image += depth * _ridges(person, sole.length_mm, places, size)
    image += 3 * random.standard_normal(image.shape, np.float32)
    return Recording(np.clip(image, 0, 255).astype(np.uint8)[np.newaxis])


def _grid_mm() -> tuple[np.ndarray, np.ndarray]:
    """Returns each pixel's place, measured from the middle of the plate."""
    x, y = (np.arange(-mm / 2, mm / 2, 1 / _WEBCAM_PX_PER_MM, dtype=np.float32) for mm in _PLATE_MM)
    return x[np.newaxis], y[:, np.newaxis]


def _to_px(points_mm: np.ndarray) -> np.ndarray:
    return np.asarray(np.rint((points_mm + _PLATE_MM / 2) * _WEBCAM_PX_PER_MM), np.int32)


def _smooth_noise(random: np.random.Generator, grain_mm: float) -> np.ndarray:
    """Returns smooth noise of unit deviation over the plate."""
    width, height = (_PLATE_MM / grain_mm).astype(int) + 2
    noise = cv2.GaussianBlur(random.standard_normal((height, width), np.float32), (0, 0), 1)
    size = (_PLATE_MM * _WEBCAM_PX_PER_MM).astype(int).tolist()
    unit: np.ndarray = noise / noise.std()
    return cv2.resize(unit, size, interpolation=cv2.INTER_CUBIC)


def _draw_sole(person: SimulatedPerson, today: np.random.Generator) -> _Sole:
    random = person.lifelong("footprint")
    length = min(person.stature_m * 1000 * random.normal(*_LENGTH_PER_STATURE), 310)
    girth = 0.5 * person.build + 0.87 * random.normal()
    ball = length * (_BALL_PER_LENGTH[0] + _BALL_PER_LENGTH[1] * girth)
    load = today.normal(1, 0.006)  # a foot spreads under weight

    def to_mm(points: np.ndarray) -> np.ndarray:
        return np.asarray((points - [0, 0.5]) * [ball * load, length])

    outline = _OUTLINE + random.normal(0, [0.012, 0.005], _OUTLINE.shape)
    outline[6:13, 0] *= random.normal(*_HEEL_PER_LENGTH) / _HEEL_PER_LENGTH[0]
    outline[12:15, 0] += np.array([0.5, 1, 0.5]) * (random.normal(0, 0.05) + today.normal(0, 0.01))
    outline += today.normal(0, [0.004, 0.001], outline.shape)
    closed = np.vstack([outline, outline[:1]])
    curve = make_interp_spline(np.linspace(0, 1, len(closed)), closed, bc_type="periodic")
    x, y = _grid_mm()
    cover = np.zeros((y.size, x.size), np.uint8)
    cv2.fillPoly(cover, [_to_px(to_mm(curve(np.linspace(0, 1, 200))))], (255,), cv2.LINE_AA)

    creases = np.zeros_like(cover)
    toes = _TOES + random.normal(0, [0.006, 0.008, 0.004], _TOES.shape)
    toes[0, 1] += random.normal(0, 0.008)
    toes[:, :2] += today.normal(0, [0.006, 0.002], (len(toes), 2))
    for across, tip, radius in toes:
        pad = np.array([across, tip + radius * ball / length])
        ends = _to_px(to_mm(np.array([pad, [0.85 * across, tip + 0.17]]))).tolist()
        thickness = round(2 * radius * ball * _WEBCAM_PX_PER_MM)
        cv2.line(cover, ends[0], ends[1], (255,), round(0.8 * thickness), cv2.LINE_AA)
        cv2.circle(cover, ends[0], thickness // 2, (255,), cv2.FILLED, cv2.LINE_AA)
    # Everyone has the fold under the toes; the other creases are a person's own.
    cv2.polylines(creases, [_to_px(to_mm(curve(np.linspace(0, 0.19, 30))))], False, (255,), 5)
    for _ in range(30):
        start = to_mm(random.uniform([-0.4, 0.2], [0.4, 0.9]))
        headings = random.normal(0, 0.7) + np.cumsum(random.normal(0, 0.15, random.integers(4, 12)))
        path = start + 3 * np.cumsum(np.stack([np.cos(headings), np.sin(headings)], 1), axis=0)
        darkness = random.uniform(60, 200) * today.uniform(0.5, 1.2)
        cv2.polylines(creases, [_to_px(path)], False, (darkness,), 2)

    arch = np.exp(-np.square((y / length - 0.06) / 0.13) - np.square((x / ball + 0.25) / 0.35))
    skin = 1 - 0.2 * arch - cv2.GaussianBlur(creases.astype(np.float32), (0, 0), 1) * (0.3 / 255)
    skin += 0.025 * _smooth_noise(random, 2.5) + 0.025 * _smooth_noise(today, 2.5)
    return _Sole(cover.astype(np.float32) / 255, skin.astype(np.float32), length)


def _lay_down(random: np.random.Generator) -> np.ndarray:
    """Returns, for each pixel of the plate, the pixel of the drawn sole that lies on it."""
    x, y = _grid_mm()
    turn = random.uniform(-0.14, 0.14)
    shift = random.uniform(-6, 6, 2) + _PLATE_MM / 2
    across = np.cos(turn) * x - np.sin(turn) * y + shift[0] + 0.4 * _smooth_noise(random, 15)
    along = np.sin(turn) * x + np.cos(turn) * y + shift[1] + 0.4 * _smooth_noise(random, 15)
    return np.asarray(np.dstack([across, along]) * _WEBCAM_PX_PER_MM, np.float32)


def _ridges(
    person: SimulatedPerson, length_mm: float, places: np.ndarray, size: tuple[int, ...]
) -> np.ndarray:
    """Returns a wave that loops round a core on the ball.

    Its phase is disturbed by that of complex noise, each zero of which ends or forks a ridge.
    """
    random = person.lifelong("footprint ridges")
    x, y = _grid_mm()
    core = complex(random.normal(-10, 10), random.normal(-0.23 * length_mm, 8))
    from_core = (x + 1j * y - core) * np.exp(1j * random.uniform(0, np.pi))
    beyond = np.maximum(np.abs(from_core.real) - random.uniform(0, 20), 0)
    distance_mm = np.hypot(beyond, from_core.imag) + 1.2 * _smooth_noise(random, 8)
    carrier = (distance_mm * 2 * np.pi / random.normal(*_RIDGE_PERIOD_MM)).astype(np.float32)
    maps = (carrier, *(_smooth_noise(random, _MINUTIA_GRAIN_MM) for _ in range(2)))
    phase, real, imaginary = (
        cv2.resize(cv2.remap(each, places, None, cv2.INTER_LINEAR), size) for each in maps
    )
    return np.asarray(np.cos(phase + cv2.phase(real, imaginary)))
