"""Draws outlines and points, and never the scan itself, which shows a body unclothed."""

import numpy as np

from edged.traits.mmw_body.body import MIDLINE, Body
from edged.traits.mmw_body.outline import body_outline
from edged.vision.arrays import Array
from edged.vision.drawing import BLUE, with_lines, with_points


def draw_outline(body: Body) -> Array:
    outline = body_outline(body)
    return with_lines(np.zeros(body.mask.shape), [np.vstack([outline, outline[:1]])])


def draw_points(body: Body, points: Array) -> Array:
    return with_points(draw_outline(body), points)


def draw_limbs(body: Body, limbs: list[Array]) -> Array:
    right = [sides[0] for sides in limbs]
    left = [(2 * MIDLINE, 0) + sides[1] * (-1, 1) for sides in limbs]
    return with_lines(draw_outline(body), right + left, BLUE)
