"""Refines a rough oval into a head's tilt, place and size."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.mirror_line import mirror_line
from edged.traits.thermal_face.detection.pose import Pose
from edged.vision.arrays import Array
from edged.vision.jit import kernel
from edged.vision.least_squares import solve
from edged.vision.regions import disc, fill_holes, largest_region

_HEAD_PX = 40
_SIZE = (64, 80)
_TILTS = np.radians(np.arange(-35, 36, 7))
_TILT_HEAD_PX = 20
_CROWN_TO_MIDDLE = params.HEAD_HEIGHT / 2
_CROSS = disc(1)


@dataclass(frozen=True)
class Head:
    """Holds a head's pose and the warmth of its skin and surroundings."""

    pose: Pose
    surround: float  # the warmth beside the head
    skin: float

    def view(self, warmth: Array, head_px: float, size: tuple[int, int]) -> Array:
        """Returns an upright view, with the surroundings at 0 and typical skin at 1."""
        return self.relative(self.pose.view(warmth, head_px, size, self.surround))

    def relative(self, warmth: Array) -> Array:
        return (warmth - self.surround) / (self.skin - self.surround)


@cache
def head_radius(head_px: float, size: tuple[int, int]) -> Array:
    """Returns a map of a view that is 0 in the middle of the head and 1 on a typical outline."""
    x, y = ((np.arange(count) - (count - 1) / 2) / head_px for count in size)
    radius: Array = np.hypot(x / 0.5, y[:, np.newaxis] / _CROWN_TO_MIDDLE).astype(np.float32)
    radius.flags.writeable = False
    return radius


def skin_like(view: Array, coldest: float) -> Array:
    return (view > coldest) & (view < params.HOTTER_THAN_SKIN)


def silhouette(view: Array, head_px: float, coldest: float = 0.5) -> Array:
    """Returns the mask of the head in a view, with cold glasses, nose and beard filled in."""
    reach = head_radius(head_px, view.shape[::-1]) < 1.4
    warm: Array = (skin_like(view, coldest) & reach).astype(np.uint8)
    warm = cv2.morphologyEx(warm, cv2.MORPH_OPEN, _CROSS)
    # Glasses can cut a face in two; closing only vertically leaves things beside the head apart.
    column = np.ones((round(params.LENS_HEIGHT * head_px) | 1, 1), np.uint8)
    closed = cv2.morphologyEx(warm, cv2.MORPH_CLOSE, column, borderValue=(0,))
    return fill_holes(largest_region(np.maximum(closed, warm)))


_RADIUS = head_radius(_HEAD_PX, _SIZE)
_INSIDE = _RADIUS < 0.8
_BESIDE = (_RADIUS > 1.15) & (_RADIUS < 1.5) & (np.arange(_SIZE[1]) < 0.65 * _SIZE[1])[:, None]
_TILT_SIZE = (2 * _TILT_HEAD_PX,) * 2
_TILT_WINDOW = np.clip(3 * (1.35 - head_radius(_TILT_HEAD_PX, _TILT_SIZE)), 0, 1)
_TILT_PLACES = np.arange(_TILT_SIZE[0]) - (_TILT_SIZE[0] - 1) / 2


def fit_head(warmth: Array, oval: Pose) -> Head | None:
    """Returns the head at an oval, or None if no head's outline fits there."""
    head = _with_levels(warmth, oval)
    if head is None:
        return None
    for first in (True, False):
        pose = _centred(head.pose, silhouette(head.view(warmth, _HEAD_PX, _SIZE), _HEAD_PX))
        if pose is None or not 0.7 < pose.width / oval.width < 1.4:
            return None
        head = replace(head, pose=pose)
        if first:
            head = replace(head, pose=replace(pose, tilt=_tilt(warmth, head)))
    return _with_levels(warmth, head.pose)


def _with_levels(warmth: Array, pose: Pose) -> Head | None:
    seen = pose.view(warmth, _HEAD_PX, _SIZE, np.nan)
    known = np.isfinite(seen)
    inside, beside = np.sort(seen[_INSIDE & known]), np.sort(seen[_BESIDE & known])
    if len(inside) < 0.8 * np.count_nonzero(_INSIDE):
        return None
    skin = float(inside[int(0.7 * len(inside))])
    cropped = len(beside) < 0.05 * np.count_nonzero(_BESIDE)
    surround = float(warmth.min() if cropped else beside[int(0.3 * len(beside))])
    return Head(pose, surround, skin) if skin > surround else None


def _tilt(warmth: Array, head: Head) -> float:
    """Returns the tilt at which the head best matches its mirror image."""
    seen = head.view(warmth, _TILT_HEAD_PX, _TILT_SIZE)
    seen = np.where(seen < params.HOTTER_THAN_SKIN, seen, np.float32(0)).clip(0.3)
    detail = seen - cv2.GaussianBlur(seen, (0, 0), 2)
    detail = detail / np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 2) + 1e-4)
    detail = cv2.GaussianBlur(detail * _TILT_WINDOW, (0, 0), 0.8)
    lean, _ = mirror_line(detail, _TILT_PLACES, _TILT_PLACES, _TILTS - head.pose.tilt, reach=3)
    return head.pose.tilt + lean


def _centred(pose: Pose, mask: Array) -> Pose | None:
    """Fits the typical outline, past ears, a tuft of hair or something warm behind the head."""
    outline = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_GRADIENT, _CROSS)
    slopes, residuals = _residuals(outline, _RADIUS)
    if len(residuals) < 2 * _HEAD_PX:
        return None
    right, down, growth = _robust_fit(slopes, residuals).tolist()
    return replace(pose.moved(right, down), width=pose.width * (1 + growth))


@kernel
def _residuals(outline: Array, radii: Array) -> tuple[Array, Array]:
    """Returns the outline's residuals above the jaw, after their slopes in x, y and size."""
    slopes, residuals, count = np.ones((outline.size, 3)), np.empty(outline.size), 0
    for row in range(_SIZE[1]):
        y = (row - (_SIZE[1] - 1) / 2) / _HEAD_PX
        for column in range(_SIZE[0]):
            x, radius = (column - (_SIZE[0] - 1) / 2) / _HEAD_PX, radii[row, column]
            if outline[row, column] and y < 0.35 and 0.5 < radius < 1.3:
                slopes[count, 0] = x / 0.5**2 / radius
                slopes[count, 1] = y / _CROWN_TO_MIDDLE**2 / radius
                residuals[count] = radius - 1
                count += 1
    return slopes[:count], residuals[:count]


@kernel
def _robust_fit(slopes: Array, residuals: Array) -> Array:
    change: Array = np.zeros(3)
    for _ in range(4):
        system = np.zeros((3, 4))
        for i in range(3):
            system[i, i] = 1
        for point in range(len(residuals)):
            left = residuals[point]
            for i in range(3):
                left -= slopes[point, i] * change[i]
            weight = 1 / (1 + (left / params.OUTLINE_SPREAD) ** 2)
            for i in range(3):
                system[i, 3] += weight * slopes[point, i] * residuals[point]
                for j in range(3):
                    system[i, j] += weight * slopes[point, i] * slopes[point, j]
        solution = solve(system)
        for i in range(3):
            change[i] = solution[i]
    return change
