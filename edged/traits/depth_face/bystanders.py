"""A second person whose head cannot be seen."""

import cv2
import numpy as np

from edged.traits.depth_face import parameters as params
from edged.traits.depth_face.frame import DepthFrame
from edged.vision.arrays import Array
from edged.vision.regions import regions_by_size


def has_bystander(frame: DepthFrame, face_mm: Array, range_mm: float) -> bool:
    """Returns whether something of a torso's size and height stands apart from the person."""
    step = max(1, round(params.TORSO_STEP * frame.focal_px))
    x, y = frame.centre_xy
    depth_mm = np.ascontiguousarray(frame.depth_mm[::step, ::step])
    coarse = DepthFrame(depth_mm, frame.focal_px / step, (x / step, y / step))
    behind_an_edge = depth_mm - cv2.erode(np.where(depth_mm > 0, depth_mm, np.inf), np.ones((3, 3)))
    labels, ranked, areas_px = regions_by_size(
        (depth_mm > 0) & (depth_mm <= range_mm) & (behind_an_edge < params.EDGE_MM)
    )
    could_be_torsos = areas_px * (range_mm / coarse.focal_px / 1000) ** 2 > params.LEAST_TORSO_M2
    for label in ranked[could_be_torsos][: params.TORSOS_TRIED]:
        thing = labels == label
        area_m2 = np.square(depth_mm[thing] / coarse.focal_px / 1000).sum()
        # A pillar or a wall runs out of the top of the frame.
        if area_m2 <= params.LEAST_TORSO_M2 or thing[0].any():
            continue
        across, down, away = (
            axis[thing] - at for axis, at in zip(coarse.points(), face_mm, strict=True)
        )
        if (
            params.TORSO_WIDTH_MM[0] < np.ptp(across) < params.TORSO_WIDTH_MM[1]
            and np.hypot(across.mean(), away.mean()) > params.OWN_BODY_MM
            and -params.SHOULDERS_MM < down.min() < params.SHOULDERS_MM
        ):
            return True
    return False
