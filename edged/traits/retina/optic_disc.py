"""The optic disc: the bright spot on which the vessels converge."""

import cv2
import numpy as np

from edged.traits.retina.centrelines import Centrelines
from edged.traits.retina.field import SIZE_PX, Field
from edged.vision.arrays import Array

DISC_RADIUS_PX = 24  # in a 45° field

_CELL_PX = 4
_VOTERS = 400
_REACH_PX = 100  # farther from the disc, vessels have curved away from it
_BRIGHTNESS_FLOOR = 0.1  # log brightness; lets convergence alone find a disc that is washed out


def find_optic_disc(field: Field, vessels: Centrelines) -> Array:
    """Its centre, as x and y."""
    cells = SIZE_PX // _CELL_PX
    likelihood = _convergence(vessels, cells) * (_brightness(field, cells) + _BRIGHTNESS_FLOOR)
    peak = np.array(cv2.minMaxLoc(likelihood)[3])
    centre: Array = (peak + 0.5) * _CELL_PX - 0.5
    return centre


def _convergence(vessels: Centrelines, cells: int) -> Array:
    """Vessels leave the disc both upwards and downwards, so votes must come from both sides."""
    xy, angles = vessels.xy[:_VOTERS], vessels.angles[:_VOTERS]
    reach = np.arange(0, _REACH_PX, _CELL_PX)
    weights = np.repeat(np.sqrt(vessels.salience[:_VOTERS]), len(reach))
    rays = np.stack([np.cos(angles), np.sin(angles)], axis=1)[:, np.newaxis] * reach[:, np.newaxis]
    product = np.ones((cells, cells), np.float32)
    for side in (-1, 1):
        x, y = ((xy[:, np.newaxis] + side * rays) / _CELL_PX).reshape(-1, 2).T.astype(int)
        seen = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < cells)
        votes = np.bincount((y * cells + x)[seen], weights[seen], cells * cells)
        product *= _blur(votes.reshape(cells, cells), DISC_RADIUS_PX / 2)
    return product


def _brightness(field: Field, cells: int) -> Array:
    shade = cv2.resize(field.shade, (cells, cells), interpolation=cv2.INTER_AREA)
    inside = field.inside[_CELL_PX // 2 :: _CELL_PX, _CELL_PX // 2 :: _CELL_PX]
    spot, around = (
        _blur(shade * inside, scale) / (_blur(inside, scale) + 1e-3)
        for scale in (DISC_RADIUS_PX / 2, DISC_RADIUS_PX * 1.5)
    )
    brightness: Array = np.maximum(spot - around, 0) * inside
    return brightness


def _blur(cells: Array, scale_px: float) -> Array:
    return cv2.GaussianBlur(cells.astype(np.float32), (0, 0), scale_px / _CELL_PX)
