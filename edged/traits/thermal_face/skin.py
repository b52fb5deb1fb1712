"""Turns a face to the front and masks its bare skin."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.face import Face
from edged.traits.thermal_face.detection.head import head_radius, silhouette
from edged.traits.thermal_face.detection.mirror_line import mirror_line
from edged.traits.thermal_face.detection.warmth import blur_within
from edged.vision.arrays import Array
from edged.vision.regions import disc

HEAD_PX = 64
SIZE = (80, 96)
_RADIUS = head_radius(HEAD_PX, SIZE)

_MIDLINE_HEAD_PX = 32
_ARC_STEP = np.radians(4)
_MOST_TURN_STEPS = 9
_MIDLINE_TILTS = np.radians(np.arange(-12, 13, 3))
_UNROLLED = _MIDLINE_HEAD_PX / 2 * np.sin(np.arange(-17, 18) * _ARC_STEP)
_MIDLINE_ROWS = np.arange(-18.0, 16)

_ROWS, _COLUMNS = np.indices(SIZE[::-1], np.float32)
_BULGE = np.maximum(1 - ((_COLUMNS - (SIZE[0] - 1) / 2) / (0.53 * HEAD_PX)) ** 2, 0)


@dataclass(frozen=True)
class Skin:
    """Holds a frontal view of a face, and the masks of its parts."""

    warmth: Array  # surroundings 0, typical skin 1
    head: Array  # the silhouette
    covered: Array  # by glasses, a mask or a scarf
    bare: Array
    turn: float  # radians


def frontal_skin(face: Face) -> Skin:
    tilt, turn = _midline(face)
    pose = replace(face.head.pose, tilt=face.head.pose.tilt + tilt)
    warmth = _turned_back(replace(face.head, pose=pose).view(face.warmth, HEAD_PX, SIZE), turn)
    coldest = float(np.clip(1 - params.SKIN_PATTERNS * face.measures.pattern, *params.COLDEST_SKIN))
    head = silhouette(warmth, HEAD_PX, min(coldest, 0.5))
    cold = ((warmth < coldest) & head).astype(np.uint8)
    lenses = cv2.morphologyEx(cold, cv2.MORPH_OPEN, disc(params.LENS_RADIUS_PX))
    covered = cv2.dilate(lenses, disc(params.LENS_RADIUS_PX)) > 0
    within = cv2.erode(head.astype(np.uint8), disc(2)) > 0
    bare = within & ~covered & (warmth > coldest - 0.08) & (_RADIUS < 1.2)
    return Skin(warmth, head, covered, bare, turn)


def _midline(face: Face) -> tuple[float, float]:
    """Returns the face's tilt and turn, from its features unrolled as if on a cylinder."""
    size = (40, 48)
    view = face.view(_MIDLINE_HEAD_PX, size)
    inner = cv2.erode(silhouette(view, _MIDLINE_HEAD_PX).astype(np.uint8), disc(2)) > 0
    inner &= head_radius(_MIDLINE_HEAD_PX, size) < 0.9
    detail = (blur_within(view, inner, 0.7) - blur_within(view, inner, 2)) * inner
    usual = (detail**2).sum() / max(inner.sum(), 1)
    detail /= np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 2) + 0.3 * usual + 1e-12)
    tilt, steps = mirror_line(detail, _UNROLLED, _MIDLINE_ROWS, _MIDLINE_TILTS, _MOST_TURN_STEPS)
    return tilt, float(steps * _ARC_STEP)


def _turned_back(view: Array, turn: float) -> Array:
    """Moves the midline to the middle and leaves the outline where it is."""
    columns = _COLUMNS + np.float32(np.sin(turn) * HEAD_PX / 2) * _BULGE
    return cv2.remap(view, columns, _ROWS, cv2.INTER_LINEAR)
