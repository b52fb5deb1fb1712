"""Finds the warm ovals of a head's proportions in a frame.

Clear edges count by their direction alone, so no threshold has to separate a head from its neck
or from a warm wall, and a hot lamp weighs no more than skin.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.pose import Pose
from edged.vision.arrays import Array
from edged.vision.jit import kernel

_OVAL_PX = 12  # the frame is shrunk until a head would be this wide
_TILTS = np.radians([0, -20, 20])
_MARGIN_PX = 9  # an oval's reach from its middle
_AROUND = np.ones((3, 3), np.uint8)
_OVER_GLASSES = np.ones((7, 1), np.uint8)  # or the face below them is an oval of its own


@dataclass(frozen=True)
class Oval:
    """Holds a candidate head, and how well the frame's edges agree with its outline."""

    pose: Pose
    agreement: float


def warm_ovals(warmth: Array) -> list[Oval]:
    """Returns the candidate heads, the clearest first."""
    shorter = min(warmth.shape)
    width = max(params.LEAST_HEAD_PX, shorter * params.LEAST_SHARE_OF_FRAME)
    level = _shrunk(warmth, warmth.shape, width)
    edges = cv2.magnitude(*_slopes(level))
    faint = params.FAINT_EDGE * float((edges**2).sum() / (edges.sum() + 1e-20)) + 1e-20
    found: list[Oval] = []
    while width < 1.2 * shorter:
        smaller = _shrunk(level, warmth.shape, width)
        step_y, step_x = len(warmth) / len(smaller), warmth.shape[1] / smaller.shape[1]
        cropped = warmth.shape[1] < 1.35 * width and len(warmth) < 1.9 * width
        for row, column, tilt, agreement in _peaks(_agreement(smaller, faint, cropped)).tolist():
            x, y = (column + 0.5) * step_x - 0.5, (row + 0.5) * step_y - 0.5
            found.append(Oval(Pose(x, y, width, tilt), agreement))
        width *= params.OVAL_SIZE_STEP
    return _distinct(found)


def _shrunk(image: Array, frame_shape: tuple[int, ...], head_px: float) -> Array:
    size = [round(side * _OVAL_PX / head_px) for side in frame_shape[::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _slopes(image: Array) -> tuple[Array, Array]:
    return cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1)


def _agreement(level: Array, faint: float, cropped: bool) -> Array:
    # A face cropped tightly has lost its outline to the border, so the border stands in.
    border = cv2.BORDER_CONSTANT if cropped else cv2.BORDER_REPLICATE
    closed = cv2.morphologyEx(level, cv2.MORPH_CLOSE, _OVER_GLASSES)
    coldest = float(level.min()) if cropped else 0
    framed = cv2.copyMakeBorder(closed, *(_MARGIN_PX,) * 4, border, value=(coldest,))
    across, down = _slopes(framed)
    # Measuring an edge against the strongest beside it keeps outlines thin.
    nearby = cv2.dilate(cv2.magnitude(across, down), _AROUND) + np.float32(faint)
    return _votes(across / nearby, down / nearby)


@kernel
def _votes(across: Array, down: Array) -> Array:
    """Returns the edges' votes for an oval at each (tilt, row, column), without the margins."""
    rows, stride = len(across) - 2 * _MARGIN_PX, across.shape[1]
    # Taken as one line, margins and all, the rows of a small level fill vector registers.
    votes = np.zeros((len(_TILTS), rows * stride), np.float32)
    for point in range(len(_PLACES)):
        tilt, top, left = _PLACES[point]
        inward_x, inward_y = _NORMALS[point]
        into, first = votes[tilt], top * stride + left
        xs, ys = across.reshape(-1)[first:], down.reshape(-1)[first:]
        for at in range(len(into) - 2 * _MARGIN_PX):
            into[at] += inward_x * xs[at] + inward_y * ys[at]
    return votes.reshape(len(_TILTS), rows, stride)[:, :, : -2 * _MARGIN_PX]


@kernel
def _peaks(votes: Array) -> Array:
    """Returns the row, column, tilt and agreement of each local maximum."""
    tilts, rows, columns = votes.shape
    peaks, count = np.empty((votes.size, 4)), 0
    for row in range(rows):
        for column in range(columns):
            for tilt in range(tilts):
                own = votes[tilt, row, column]
                if own <= params.LEAST_AGREEMENT:
                    continue
                around = votes[:, max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
                if own == around.max():
                    peaks[count, 0], peaks[count, 1] = row, column
                    peaks[count, 2], peaks[count, 3] = _TILTS[tilt], own
                    count += 1
    return peaks[:count]


def _distinct(ovals: list[Oval]) -> list[Oval]:
    kept: list[Oval] = []
    for oval in sorted(ovals, key=lambda oval: -oval.agreement):
        if len(kept) == params.MOST_OVALS:
            break
        if not any(_same(oval.pose, other.pose) for other in kept):
            kept.append(oval)
    return kept


def _same(one: Pose, other: Pose) -> bool:
    narrow, wide = sorted((one.width, other.width))
    return abs(complex(one.x - other.x, one.y - other.y)) < 0.2 * wide and wide < 1.3 * narrow


def _outlines() -> tuple[Array, Array]:
    """Returns each tilted oval's (tilt, row, column) and inward normals, above the neck."""
    rows, columns = np.indices((2 * _MARGIN_PX + 1,) * 2) - _MARGIN_PX
    turns = np.exp(1j * _TILTS)[:, np.newaxis, np.newaxis]
    upright = (columns + 1j * rows) / turns / (_OVAL_PX / 2)
    x, y = upright.real, upright.imag / params.HEAD_HEIGHT
    on = (np.abs(np.hypot(x, y) - 1) < 0.08) & (y < 0.7)
    places = np.ascontiguousarray(np.argwhere(on))
    inward = (-(x + 1j * y / params.HEAD_HEIGHT) * turns)[on]
    inward /= np.abs(inward) * on.sum(axis=(1, 2))[places[:, 0]]
    return places, np.column_stack([inward.real, inward.imag]).astype(np.float32)


_PLACES, _NORMALS = _outlines()
