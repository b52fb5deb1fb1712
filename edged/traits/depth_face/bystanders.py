"""A second person whose head cannot be seen."""

import cv2
import numpy as np

from edged.traits.depth_face.frame import DepthFrame
from edged.vision.arrays import Array
from edged.vision.regions import regions_by_size

_STEP = 0.008  # radians between the pixels used
_EDGE_MM = 120  # a step in depth that parts two things
_LEAST_AREA_M2 = 0.12  # twice an arm
_WIDTH_MM = (200, 900)
_OWN_BODY_MM = 400  # along the floor, from the face
_SHOULDERS_MM = 450  # below the face; gate posts and desks end lower
_THINGS_TRIED = 8


def has_bystander(frame: DepthFrame, face_mm: Array, range_mm: float) -> bool:
    """Whether something of a torso's size and height stands apart from the face's owner."""
    step = max(1, round(_STEP * frame.focal_px))
    x, y = frame.centre_xy
    depth_mm = np.ascontiguousarray(frame.depth_mm[::step, ::step])
    coarse = DepthFrame(depth_mm, frame.focal_px / step, (x / step, y / step))
    behind_an_edge = depth_mm - cv2.erode(np.where(depth_mm > 0, depth_mm, np.inf), np.ones((3, 3)))
    labels, ranked, areas_px = regions_by_size(
        (depth_mm > 0) & (depth_mm <= range_mm) & (behind_an_edge < _EDGE_MM)
    )
    could_be_torsos = areas_px * (range_mm / coarse.focal_px / 1000) ** 2 > _LEAST_AREA_M2
    for label in ranked[could_be_torsos][:_THINGS_TRIED]:
        thing = labels == label
        area_m2 = np.square(depth_mm[thing] / coarse.focal_px / 1000).sum()
        # A pillar or a wall runs out of the top of the frame.
        if area_m2 <= _LEAST_AREA_M2 or thing[0].any():
            continue
        across, down, away = (
            axis[thing] - at for axis, at in zip(coarse.points(), face_mm, strict=True)
        )
        if (
            _WIDTH_MM[0] < np.ptp(across) < _WIDTH_MM[1]
            and np.hypot(across.mean(), away.mean()) > _OWN_BODY_MM
            and -_SHOULDERS_MM < down.min() < _SHOULDERS_MM
        ):
            return True
    return False
