"""The regions of one mask. Where clothes match the background, a body is several of them."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from edged.traits.gait.masks import LEAST_HEIGHT_PX
from edged.vision.arrays import Array

_MOST_PIECES = 24
_LEAST_PIECE = 0.04  # of the largest piece's area, to extend the body's box
# Shares of the body's height so far.
_GAP_ABOVE = 0.3
_GAP_BESIDE = 0.05
_THINNEST_HEAD = 0.09  # a thinner wisp above the body is clutter
_WIDEST = 1.1  # a pair of legs at full stretch
_NARROWEST = 0.28  # of a second person; a shaken camera leaves narrower streaks at upright edges
# Bulk is area over length squared; people are near 0.17.
_LEAST_BULK = 0.09
_RIVAL_AREA = 0.25  # of the walker's; a child beside an adult has a little more


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Pieces:
    """Largest first. Boxes are rows of left, top, right and bottom in the whole frame."""

    labels: Array
    corner: tuple[int, int]  # of `labels` in the frame, as x and y
    ids: Array
    boxes: Array
    areas: Array

    def body_box(self) -> Box | None:
        """Around the largest piece and those in line with it, if that could be a person."""
        count = np.count_nonzero(self.areas >= _LEAST_PIECE * self.areas[0])
        left, top, right, bottom = self.boxes[0].tolist()
        others = list(zip(self.boxes[1:count].tolist(), self.areas[1:count].tolist(), strict=True))
        for (x0, y0, x1, y1), area in others * 2:
            height = bottom - top
            if y1 < top and area / max(x1 - x0, y1 - y0) < _THINNEST_HEAD * height:
                continue
            if (
                max(left - x1, x0 - right) < _GAP_BESIDE * height
                and max(top - y1, y0 - bottom) < _GAP_ABOVE * height
            ):
                left, right = min(left, x0), max(right, x1)
                top, bottom = min(top, y0), max(bottom, y1)
        if bottom - top < LEAST_HEIGHT_PX or right - left > _WIDEST * (bottom - top):
            return None
        return Box(left, top, right, bottom)

    def within(self, box: Box) -> Array:
        """Which pieces have their centre in the box."""
        x, y = (self.boxes[:, :2] + self.boxes[:, 2:]).T / 2
        inside: Array = (box.left < x) & (x < box.right) & (box.top < y) & (y < box.bottom)
        return inside

    def has_person_beside(self, body: Box) -> bool:
        if len(self.areas) < 2 or self.areas[1] < _RIVAL_AREA * self.areas[0]:
            return False
        least_area = _RIVAL_AREA * self.areas[self.within(body)].sum()
        return any(
            not body.left < (x0 + x1) / 2 < body.right
            and y1 - y0 > (body.bottom - body.top) / 2
            and _NARROWEST < (x1 - x0) / (y1 - y0) < _WIDEST
            and area > max(least_area, _LEAST_BULK * (y1 - y0) ** 2)
            for (x0, y0, x1, y1), area in zip(self.boxes.tolist(), self.areas.tolist(), strict=True)
        )

    def mask_of(self, chosen: Array) -> tuple[Array, int, int]:
        """0 or 1, cut to the chosen pieces, then its left and top in the frame."""
        left, top = self.boxes[chosen, :2].min(axis=0).tolist()
        right, bottom = self.boxes[chosen, 2:].max(axis=0).tolist()
        x, y = self.corner
        labels = self.labels[top - y : bottom - y, left - x : right - x]
        kept = np.zeros(labels.max() + 1, np.uint8)
        kept[self.ids[chosen]] = 1
        return kept.take(labels), left, top


def pieces_of(mask: Array) -> Pieces | None:
    x, y, width, height = cv2.boundingRect(mask)
    if height < LEAST_HEIGHT_PX:
        return None
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        mask[y : y + height, x : x + width], ltype=cv2.CV_32S
    )
    ids = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:_MOST_PIECES]
    corners = stats[ids, :2] + (x, y)
    boxes = np.hstack([corners, corners + stats[ids, 2:4]])
    return Pieces(labels, (x, y), ids, boxes, stats[ids, cv2.CC_STAT_AREA])
