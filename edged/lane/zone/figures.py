"""Finds people among foreground points. Seen from above, a trunk is where surface piles up."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.vision.arrays import Array

_CELL_M = 0.05
_BLUR_CELLS = 2.0
_TRUNK_REACH_M = 0.25
_OWN_REACH_M = 0.36  # to the outside of a hanging arm
_LIMB_REACH_M = 0.7  # to the foot of a long stride
_LEAST_AREA_M2 = 0.05  # a head and shoulders
_LEAST_AREA_BESIDE_M2 = 0.09  # within reach of someone else: more than their arm or sleeve
_LEAST_EXTENT_M = 0.22  # from top to bottom; an outstretched arm has less
_ABOVE_LEGS_M = 0.65  # so luggage and dogs are not people, and a child of three is
_MOST_PEOPLE = 8
_HEAD_M = 0.15  # from the crown down
_HEAD_WIDTH_M = (0.08, 0.3)
_SHOULDERS_M = 0.45  # below the crown
_SHOULDERS_OVER_HEAD = 1.4


@dataclass(frozen=True)
class Figure:
    place: Array  # metres to the right and away
    members: Array  # which of the points are theirs


def find_figures(points: Array, areas_m2: Array, has_floor: bool) -> list[Figure]:
    """Returns the people among points (right, up, away). Up is from the floor, if there is one."""
    plan, heights = points[:, ::2], points[:, 1]
    upper = heights > _ABOVE_LEGS_M if has_floor else np.ones(len(points), bool)
    places = _places(plan[upper], heights[upper], areas_m2[upper])
    if not places:
        return []
    distances = np.stack([_distances(plan, place) for place in places])
    reach = np.minimum(distances.min(axis=0), _LIMB_REACH_M)
    return [Figure(place, own <= reach) for place, own in zip(places, distances, strict=True)]


def has_head(points: Array) -> bool:
    """Returns whether a figure narrows at the top as a person does, and a post or wall does not."""
    across, below_crown = points[:, 0], points[:, 1].max() - points[:, 1]
    head_m = np.ptp(across[below_crown < _HEAD_M])
    shoulders_m = np.ptp(across[below_crown < _SHOULDERS_M])
    is_head_sized = _HEAD_WIDTH_M[0] < head_m < _HEAD_WIDTH_M[1]
    return bool(is_head_sized and shoulders_m > _SHOULDERS_OVER_HEAD * head_m)


def _places(plan: Array, heights: Array, areas_m2: Array) -> list[Array]:
    places: list[Array] = []
    for _ in range(2 * _MOST_PEOPLE):
        if areas_m2.sum() < _LEAST_AREA_M2 or len(places) == _MOST_PEOPLE:
            break
        trunk = _distances(plan, _densest(plan, areas_m2)) < _TRUNK_REACH_M
        if not trunk.any():
            break
        place = areas_m2[trunk] @ plan[trunk] / areas_m2[trunk].sum()
        own = _distances(plan, place) < _OWN_REACH_M
        is_beside = any(np.hypot(*(place - other)) < _LIMB_REACH_M for other in places)
        least_m2 = _LEAST_AREA_BESIDE_M2 if is_beside else _LEAST_AREA_M2
        if areas_m2[own].sum() >= least_m2 and np.ptp(heights[own]) >= _LEAST_EXTENT_M:
            places.append(place)
        plan, heights, areas_m2 = plan[~own], heights[~own], areas_m2[~own]
    return places


def _densest(plan: Array, areas_m2: Array) -> Array:
    corner = np.array([plan[:, 0].min(), plan[:, 1].min()], np.float32)
    rows, columns = ((plan - corner) / _CELL_M).astype(np.int32).T
    shape = (int(rows.max()) + 1, int(columns.max()) + 1)
    cells = np.bincount(rows * shape[1] + columns, areas_m2, shape[0] * shape[1]).reshape(shape)
    piled = cv2.GaussianBlur(cells, (0, 0), _BLUR_CELLS, borderType=cv2.BORDER_CONSTANT)
    densest: Array = corner + (np.array(np.unravel_index(piled.argmax(), shape)) + 0.5) * _CELL_M
    return densest.astype(np.float32)


def _distances(plan: Array, place: Array) -> Array:
    distances: Array = np.sqrt((plan[:, 0] - place[0]) ** 2 + (plan[:, 1] - place[1]) ** 2)
    return distances
