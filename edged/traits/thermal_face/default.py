"""The `default` method."""

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.thermal_face.face import find_face
from edged.traits.thermal_face.field import warmth_field
from edged.traits.thermal_face.patches import cut
from edged.traits.thermal_face.quality import judge
from edged.traits.thermal_face.skin import frontal_skin
from edged.traits.trace import Trace


def extract_field(sample: Sample, trace: Trace) -> Features:
    face = find_face(sample, trace)
    skin = frontal_skin(face)
    field = warmth_field(skin)
    trace.picture("seen from the front", lambda: skin.warmth.clip(0.4, 1.2))
    trace.picture("bare skin", lambda: skin.warmth.clip(0.4, 1.2) * skin.bare)
    trace.picture("slopes and bends", lambda: field.transpose(0, 2, 1).reshape(len(field), -1))
    return Features({"patches": cut(field)}, *judge(face, skin))
