"""The one face in a depth frame, or the reason why there is none."""

from dataclasses import dataclass

import numpy as np

from edged.records.errors import Unusable
from edged.traits.depth_face.frame import DepthFrame, millimetres
from edged.traits.depth_face.heads import NEAREST_MM, Head, find_heads
from edged.traits.depth_face.pose import Pose, find_pose
from edged.traits.depth_face.settings import DepthFaceSettings
from edged.traits.depth_face.surface import Surface, head_surface
from sensors.recording import Recording

_USUAL_FOCALS_PX = (365.0, 570.0)  # Kinect v2; Kinect v1 and its relatives
_HEADS_TRIED = 3
_COARSEST_PIXEL_MM = 6.0  # a nose is then five pixels wide
_FLAT_MM = 3.0  # median distance from a plane; a face has about 10
# Nearly all real faces are well inside these, even in profile.
_LEAST_LIKENESS = 0.45
_MOST_MISFIT = 0.42
_SURE_MISFIT = 0.3  # a face of the wrong size does not fit this well


@dataclass(frozen=True)
class Located:
    frame: DepthFrame
    surface: Surface
    pose: Pose


def locate_face(recording: Recording, settings: DepthFaceSettings) -> Located:
    depth_mm = millimetres(recording.frames[0])
    stated_px = recording.focal_px or settings.focal_px
    centre_xy = ((depth_mm.shape[1] - 1) / 2, (depth_mm.shape[0] - 1) / 2)
    tried: list[Located] = []
    for focal_px in (stated_px,) if stated_px else _USUAL_FOCALS_PX:
        frame = DepthFrame(depth_mm, focal_px, centre_xy)
        heads = find_heads(frame, settings.range_mm)
        if sum(head.on_a_body for head in heads) > 1:
            raise Unusable("several people are in view; come one at a time")
        for head in heads[:_HEADS_TRIED]:
            tried.append(_fitted(frame, head))
            if not _fault(tried[-1]) and tried[-1].pose.misfit < _SURE_MISFIT:
                return tried[-1]
    if not tried:
        raise Unusable(
            f"no head between {NEAREST_MM} and {settings.range_mm:.0f} mm from the camera; "
            "check that the frame is depth in millimetres, and focal_px"
        )
    best = min(tried, key=lambda each: (bool(_fault(each)), each.pose.misfit))
    if fault := _fault(best):
        raise Unusable(fault)
    return best


def _fitted(frame: DepthFrame, head: Head) -> Located:
    surface = head_surface(frame, head.front_mm)
    return Located(frame, surface, find_pose(surface))


def _fault(located: Located) -> str:
    if located.surface.pixel_mm > _COARSEST_PIXEL_MM:
        return "the head is too far away to show a face; come closer"
    if located.pose.likeness >= _LEAST_LIKENESS and located.pose.misfit <= _MOST_MISFIT:
        return ""
    if _is_flat(located.surface):
        return "the face is flat, like a photograph"
    return "the head shows no face; look at the camera, with the face uncovered"


def _is_flat(surface: Surface) -> bool:
    if len(surface.points) < 3:
        return False
    centred = surface.points - surface.points.mean(axis=0)
    normal = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    return bool(np.median(np.abs(centred @ normal)) < _FLAT_MM)
