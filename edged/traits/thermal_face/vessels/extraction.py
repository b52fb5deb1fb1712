"""Extracts thermal minutiae: the branch points of the face's vessel network."""

import numpy as np

from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.face import find_face
from edged.traits.thermal_face.head import head_radius
from edged.traits.thermal_face.quality import judge
from edged.traits.thermal_face.skin import frontal_skin
from edged.traits.thermal_face.vessels.matcher import MAP_SIZE, MAP_STEP_PX
from edged.traits.thermal_face.vessels.network import diffuse, vessel_mask
from edged.traits.thermal_face.vessels.points import branch_points, drop_occluded, merge_close
from edged.traits.thermal_face.vessels.segmentation import segment_face
from edged.traits.trace import Trace
from edged.vision.drawing import BLUE, GREEN, with_points
from edged.vision.thinning import prune, thin

_HEAD_PX = 128
_SIZE = (MAP_SIZE[0] * MAP_STEP_PX, MAP_SIZE[1] * MAP_STEP_PX)


def extract_points(sample: Sample, trace: Trace) -> Features:
    """Returns the vessels' branch points, without those that glasses and hair cause."""
    face = find_face(sample, trace)
    levels = (face.view(_HEAD_PX, _SIZE) * params.SKIN_LEVEL).clip(0, 255)
    region = segment_face(np.rint(levels).astype(np.uint8), head_radius(_HEAD_PX, _SIZE))
    if not region.any():
        raise Unusable("the face is no warmer than its surroundings")
    diffused = diffuse(levels)
    vessels = vessel_mask(diffused, region)
    skeleton = prune(thin(vessels), params.SPUR_PX)
    candidates = merge_close(branch_points(skeleton))
    points = drop_occluded(candidates, levels)
    trace.picture("segmented and diffused", lambda: diffused * region)
    trace.picture("vessels", lambda: vessels)
    trace.picture(
        "points kept (green) and fake (blue)",
        lambda: with_points(with_points(levels + 150 * skeleton, candidates, BLUE), points, GREEN),
    )
    if len(points) < params.LEAST_POINTS:
        raise Unusable("too few vessels show in the face; stand nearer the thermal camera")
    return Features({"points": points.astype(np.int16)}, *judge(face, frontal_skin(face)))
