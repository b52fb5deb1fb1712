"""From a rough oval to a head: its tilt, its outline, and from those its place and size."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from edged.traits.thermal_face.ovals import Oval
from edged.traits.thermal_face.pose import Pose
from edged.vision.arrays import Array
from edged.vision.regions import disc, fill_holes, largest_region

_HEAD_PX = 40
_SIZE = (64, 80)
_TILTS = np.radians(np.arange(-40, 41, 8))
_TILT_HEAD_PX = 20
_CROWN_TO_MIDDLE = 0.68  # head widths


@dataclass(frozen=True)
class Head:
    pose: Pose
    surround: float  # the warmth beside the head
    skin: float

    def view(self, warmth: Array, head_px: float, size: tuple[int, int]) -> Array:
        """Upright, with the surroundings at 0 and typical skin at 1."""
        seen = self.pose.view(warmth, head_px, size, self.surround)
        return (seen - self.surround) / (self.skin - self.surround)


def head_radius(head_px: float, size: tuple[int, int]) -> Array:
    """For each pixel of a view, 0 in the middle of the head and 1 on a typical outline."""
    x, y = ((np.arange(count) - (count - 1) / 2) / head_px for count in size)
    return np.asarray(np.hypot(x / 0.5, y[:, np.newaxis] / _CROWN_TO_MIDDLE), np.float32)


def silhouette(view: Array, head_px: float) -> Array:
    """The head in a view, with cold glasses, nose and beard filled in."""
    reach = head_radius(head_px, view.shape[::-1]) < 1.4
    warm = ((view > 0.5) & reach).astype(np.uint8)
    warm = cv2.morphologyEx(warm, cv2.MORPH_OPEN, disc(1))
    # Glasses can cut a face in two; closing only vertically leaves things beside the head apart.
    column = np.ones((round(0.35 * head_px) | 1, 1), np.uint8)
    closed = cv2.morphologyEx(warm, cv2.MORPH_CLOSE, column, borderValue=(0,))
    return fill_holes(largest_region(closed | warm))


_RADIUS = head_radius(_HEAD_PX, _SIZE)
_INSIDE = _RADIUS < 0.8
_BESIDE = (_RADIUS > 1.2) & (_RADIUS < 1.5) & (np.arange(_SIZE[1]) < 0.65 * _SIZE[1])[:, None]


def fit_head(warmth: Array, oval: Oval) -> Head | None:
    head = _with_levels(warmth, Pose(oval.x, oval.y, oval.width))
    if head is None:
        return None
    head = replace(head, pose=replace(head.pose, tilt=_tilt(warmth, head)))
    for _ in range(2):
        pose = _centred(head.pose, silhouette(head.view(warmth, _HEAD_PX, _SIZE), _HEAD_PX))
        if pose is None or not 0.7 < pose.width / oval.width < 1.4:
            return None
        head = replace(head, pose=pose)
    return head


def _with_levels(warmth: Array, pose: Pose) -> Head | None:
    seen = pose.view(warmth, _HEAD_PX, _SIZE, np.nan)
    inside, beside = (np.sort(seen[part & np.isfinite(seen)]) for part in (_INSIDE, _BESIDE))
    if len(inside) < 0.8 * _INSIDE.sum():
        return None
    skin = float(inside[int(0.7 * len(inside))])
    cropped = len(beside) < 0.2 * _BESIDE.sum()
    surround = float(warmth.min() if cropped else beside[len(beside) // 2])
    return Head(pose, surround, skin) if skin > surround else None


def _tilt(warmth: Array, head: Head) -> float:
    """The lean at which the head best matches its mirror image."""
    side = 2 * _TILT_HEAD_PX
    seen = np.clip(head.view(warmth, _TILT_HEAD_PX, (side, side)), 0.3, 1.3)
    detail = seen - cv2.GaussianBlur(seen, (0, 0), 2)
    detail = detail / np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 2) + 1e-4)
    y, x = np.indices((side, side), np.float32) - (side - 1) / 2
    detail *= np.clip(4 * (0.95 - np.hypot(x, y) / _TILT_HEAD_PX), 0, 1)
    detail = cv2.GaussianBlur(detail, (0, 0), 0.8)
    matches = []
    for tilt in _TILTS:
        pose = Pose((side - 1) / 2, (side - 1) / 2, _TILT_HEAD_PX, tilt)
        upright = pose.view(detail, _TILT_HEAD_PX, (side, side), 0)
        # Entry (i, j) pairs column i with column j, so each anti-diagonal is one mirror line.
        pairs = (upright.T @ upright)[::-1]
        matches.append(max(pairs.trace(offset) for offset in range(-4, 5)))
    best = int(np.clip(np.argmax(matches), 1, len(_TILTS) - 2))
    before, peak, after = matches[best - 1 : best + 2]
    offset = np.clip((after - before) / max(2 * (2 * peak - before - after), 1e-9), -1, 1)
    return float(_TILTS[best] + offset * (_TILTS[1] - _TILTS[0]))


def _centred(pose: Pose, mask: Array) -> Pose | None:
    """Width and midline from temples to cheeks, which ears, neck and hair disturb least."""
    widths = mask.sum(axis=1)
    rows = np.flatnonzero(widths > 0.4 * _HEAD_PX)
    if len(rows) < 0.8 * _HEAD_PX:
        return None
    band = slice(rows[0] + round(0.2 * _HEAD_PX), rows[0] + round(1.0 * _HEAD_PX))
    width = float(widths[band].mean()) / 0.94
    middle = float(np.nonzero(mask[band])[1].mean())
    crown = rows[0] - widths[: rows[0]].sum() / (0.4 * _HEAD_PX) / 2
    right = (middle - (_SIZE[0] - 1) / 2) / _HEAD_PX
    down = (crown + _CROWN_TO_MIDDLE * width - _SIZE[1] / 2) / _HEAD_PX
    return replace(pose.moved(right, down), width=pose.width * width / _HEAD_PX)
