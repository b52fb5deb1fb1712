"""The `default` method."""

import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail, roughness
from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.face import find_face
from edged.traits.thermal_face.field import CHANNELS, warmth_field
from edged.traits.thermal_face.patches import PATCH_CELLS, cut
from edged.traits.thermal_face.quality import judge
from edged.traits.thermal_face.skin import frontal_skin
from edged.traits.trace import Trace


def extract_field(sample: Sample, trace: Trace) -> Features:
    """Returns the patches of the face's gradient field."""
    face = find_face(sample, trace)
    skin = frontal_skin(face)
    field = warmth_field(skin)
    trace.picture("seen from the front", lambda: skin.warmth.clip(0.4, 1.2))
    trace.picture("bare skin", lambda: skin.warmth.clip(0.4, 1.2) * skin.bare)
    trace.picture("slopes and bends", lambda: field.transpose(0, 2, 1).reshape(len(field), -1))
    return Features({"patches": cut(field)}, *judge(face, skin))


def _pattern(features: Features) -> float:
    """Returns the field's roughness, less how far the warmth bends one way all over the face.

    It does where blur has left the dome of the head, which is the same for everybody.
    """
    cells = features.arrays["patches"].reshape(-1, PATCH_CELLS, PATCH_CELLS, CHANNELS)
    bends = cells[..., -3:].reshape(-1, 3).astype(np.float32)
    across, _, down = bends.mean(axis=0)
    dome = -float(across + down) / max(float(np.sqrt(3 * np.square(bends).mean())), 1)
    return roughness(cells, axes=(1, 2)) - params.DOME_WEIGHT * max(dome - params.USUAL_DOME, 0)


DETAIL = Detail(_pattern, 1.15, 0.6, 0.22, "the face is blurred; focus and clean the lens")
