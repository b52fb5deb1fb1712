"""Finds the floor in a depth frame. Camera axes are x right, y down and z away, in metres."""

from dataclasses import dataclass

import numpy as np

from edged.vision.arrays import Array, unit_length

_POINTS = 1500
_TRIALS = 200
_ON_PLANE_M = 0.03
_STEEPEST_DEGREES = 50  # between the camera's own up and the floor's
_CAMERA_HEIGHT_M = (0.3, 4.0)
_LEAST_SHARE = 0.04  # of the readings
_MOST_BELOW = 0.03  # of the readings; more lie below a table, or a plane through people's waists
_LEAST_SPREAD_M = 0.15  # both ways; a level strip of a wall is no floor


@dataclass(frozen=True)
class Floor:
    up: Array
    camera_height_m: float | None  # None where no floor is in view

    @property
    def axes(self) -> Array:
        """Returns the columns that take a point to right, up, and away along the floor."""
        away = unit_length(np.array([0, 0, 1]) - self.up[2] * self.up)
        return np.column_stack([np.cross(away, self.up), self.up, away]).astype(np.float32)


NO_FLOOR = Floor(np.array([0.0, -1.0, 0.0]), None)


def find_floor(points: Array) -> Floor:
    """Returns the best supported level plane with next to nothing beneath it."""
    if len(points) < _POINTS / 10:
        return NO_FLOOR
    random = np.random.default_rng(0)
    points = points[random.integers(len(points), size=_POINTS)]
    # Seeds come from the bottom of the picture, where a floor in view must show.
    low = points[np.argsort(points[:, 1] / points[:, 2])[-_POINTS // 4 :]]
    first, second, third = low[random.integers(len(low), size=(3, _TRIALS))]
    ups = unit_length(np.cross(second - first, third - first))
    ups *= -np.sign(ups[:, 1:2])
    camera_heights = -(ups * first).sum(axis=1)
    heights = points @ ups.T + camera_heights
    support = (np.abs(heights) < _ON_PLANE_M).mean(axis=0)
    support *= -ups[:, 1] > np.cos(np.radians(_STEEPEST_DEGREES))
    support *= (camera_heights > _CAMERA_HEIGHT_M[0]) & (camera_heights < _CAMERA_HEIGHT_M[1])
    support *= (heights < -4 * _ON_PLANE_M).mean(axis=0) < _MOST_BELOW
    if support.max() < _LEAST_SHARE:
        return NO_FLOOR
    on_floor = points[np.abs(heights[:, support.argmax()]) < _ON_PLANE_M]
    variances, directions = np.linalg.eigh(np.cov(on_floor.T))
    if variances[1] < _LEAST_SPREAD_M**2:
        return NO_FLOOR
    up = directions[:, 0] * -np.sign(directions[1, 0])
    return Floor(up, float(-on_floor.mean(axis=0) @ up))
