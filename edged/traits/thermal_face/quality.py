"""How much a thermal face can tell, and what would make it tell more."""

import numpy as np

from edged.traits.thermal_face.face import Face
from edged.traits.thermal_face.skin import Skin

_GOOD = 0.7  # from here up there is nothing to advise


def judge(face: Face, skin: Skin) -> tuple[float, str]:
    """The worst aspect decides. Each runs from 0 at its first figure to 1 at its second."""
    covered = skin.covered.sum() / max(skin.head.sum(), 1)
    aspects = [
        (face.head.pose.width, 22, 44, "stand nearer the thermal camera"),
        (np.degrees(abs(skin.turn)), 28, 8, "look straight at the thermal camera"),
        (covered, 0.6, 0.05, "take off glasses and anything else that covers the face"),
        (face.likeness.overall, 0.15, 0.55, "face the camera, with nothing warm behind the head"),
    ]
    quality, advice = min(
        (float(np.clip((value - useless) / (ideal - useless), 0, 1)), advice)
        for value, useless, ideal, advice in aspects
    )
    return quality, advice if quality < _GOOD else ""
