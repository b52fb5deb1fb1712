"""Rates a thermal face's quality, and advises how to improve it."""

import cv2
import numpy as np

from edged.traits.thermal_face import parameters as params
from edged.traits.thermal_face.detection.face import Face
from edged.traits.thermal_face.detection.warmth import upper_median
from edged.traits.thermal_face.skin import Skin


def assess_quality(face: Face, skin: Skin) -> tuple[float, str]:
    """Returns the quality of the worst aspect, and the advice for it.

    Each aspect runs from 0 at its first figure to 1 at its second.
    """
    covered = skin.covered.sum() / max(skin.head.sum(), 1)
    aspects = [
        (face.head.pose.width, 22, 44, "stand nearer the thermal camera"),
        (np.degrees(abs(face.turn)), 45, 8, "look straight at the thermal camera"),
        (covered, 0.6, 0.05, "take off glasses and anything else that covers the face"),
        (face.measures.likeness, 0.15, 0.55, "face the camera, with nothing warm behind the head"),
        (flat_share(skin), 1, 0.05, "the face is saturated or compressed; record it raw"),
        (_grain(skin), 0.03, 0.006, "the picture is noisy; let the camera warm up and calibrate"),
    ]
    quality, advice = min(
        (float(np.clip((value - useless) / (ideal - useless), 0, 1)), advice)
        for value, useless, ideal, advice in aspects
    )
    return quality, advice if quality < params.GOOD_QUALITY else ""


def flat_share(skin: Skin) -> float:
    """Returns the share of the skin that clipping, coarse levels or compression left flat."""
    steps = cv2.morphologyEx(skin.warmth, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    flat = skin.bare & (steps < params.FLAT_WARMTH)
    return float(np.count_nonzero(flat) / max(skin.bare.sum(), 1))


def _grain(skin: Skin) -> float:
    """Returns the usual departure of a pixel from its neighbours, in the skin's warmth."""
    fine = abs(skin.warmth - cv2.GaussianBlur(skin.warmth, (0, 0), params.GRAIN_PX))[skin.bare]
    return upper_median(fine)
