"""Arms and legs, followed outwards from their joints and laid straight."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.mmw_body.body import CROWN, MIDLINE, STATURE
from edged.vision.arrays import Array


@dataclass(frozen=True)
class Limb:
    """Where to look on the right of the body frame. Lengths are shares of stature."""

    joint: tuple[float, float]  # out from the midline, down from the crown
    degrees: tuple[float, float]  # outwards from straight down
    reach: tuple[float, float]  # from the joint
    half_width: float


ARM = Limb(joint=(0.10, 0.20), degrees=(16, 192), reach=(0.10, 0.48), half_width=0.04)
LEG = Limb(joint=(0.05, 0.50), degrees=(-25, 32), reach=(0.06, 0.52), half_width=0.06)

_RAYS = 96


def centre_line(mask: Array, limb: Limb) -> Array:
    """(x, y) a pixel apart along the limb. Its bearing is a parabola in the distance covered."""
    radii = np.arange(*(STATURE * np.array(limb.reach)))
    bearings = np.radians(np.linspace(*limb.degrees, _RAYS))
    fan = _from_joint(limb, radii[:, np.newaxis], bearings)
    inside = _sample(mask.astype(np.float32), fan) * (fan[..., 0] > MIDLINE)
    seen = inside.sum(axis=1) + 1e-6  # a missing limb is given the middle of its fan
    centres = (inside @ bearings + 1e-6 * bearings.mean()) / seen
    parabola = np.polyfit(radii, centres, 2, w=np.sqrt(seen * radii))
    tip = radii[seen >= min(seen.max(), 1)][-1]
    return _from_joint(limb, radii, np.polyval(parabola, np.minimum(radii, tip)))


def straightened(image: Array, line: Array, limb: Limb) -> Array:
    """The image along a centre line: a row for each of its points."""
    heading = np.gradient(line, axis=0)
    across = heading[:, ::-1] * (1, -1) / np.linalg.norm(heading, axis=1, keepdims=True)
    half = round(limb.half_width * STATURE)
    offsets = np.arange(-half, half + 1)[:, np.newaxis]
    return _sample(image, line[:, np.newaxis] + offsets * across[:, np.newaxis])


def _from_joint(limb: Limb, radii: Array, bearings: Array) -> Array:
    x = MIDLINE + STATURE * limb.joint[0] + radii * np.sin(bearings)
    y = CROWN + STATURE * limb.joint[1] + radii * np.cos(bearings)
    return np.stack([x, y], axis=-1)


def _sample(image: Array, points: Array) -> Array:
    xs, ys = np.moveaxis(points, -1, 0).astype(np.float32, order="C")
    return cv2.remap(image, xs, ys, cv2.INTER_LINEAR)
