"""Draws what a sensor saw, for aiming and focusing it."""

from collections.abc import Collection, Mapping

import numpy as np

from edged.records.sample import medium_of
from edged.records.trait import Trait
from edged.vision.arrays import Array
from edged.vision.drawing import canvas, with_points
from sensors.frame import Frame, LiveFrame, Plane
from sensors.recording import Medium

_BODIES_PX = 600
_BODIES_SPAN_M = 6


def planes_of(reading: Frame | LiveFrame, traits: Collection[Trait]) -> Mapping[str, Array]:
    """Returns the planes of a live frame, or the middle frame of a whole sample."""
    if isinstance(reading, LiveFrame):
        return reading.planes
    if reading.recording is None:
        return {}
    frames = reading.recording.frames
    middle = frames[len(frames) // 2]
    is_skeleton = Medium.SKELETON in map(medium_of, traits)
    return {Plane.BODIES: middle[np.newaxis]} if is_skeleton else {Plane.IMAGE: middle}


def draw_plane(plane: str, pixels: Array, traits: Collection[Trait]) -> Array:
    if plane == Plane.BODIES:
        front_m = pixels[np.isfinite(pixels).all(axis=-1)][:, :2]
        points = _BODIES_PX * (0.5 - front_m / _BODIES_SPAN_M).clip(0, 1)
        return with_points(np.zeros((_BODIES_PX, _BODIES_PX)), points)
    if Trait.MMW_BODY in traits:  # a scan sees through clothes
        from edged.traits.mmw_body.body import find_body
        from edged.traits.mmw_body.pictures import draw_outline

        return draw_outline(find_body(pixels))
    return canvas(pixels)
