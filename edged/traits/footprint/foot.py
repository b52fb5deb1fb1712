"""Finds a whole foot, and turns it toes up with the big toe on the left."""

from dataclasses import dataclass

import cv2
import numpy as np

from edged.traits.footprint import parameters as params
from edged.vision.arrays import Array, to_bytes
from edged.vision.regions import disc, fill_holes, otsu_mask, regions_by_size

# These are the dimensions of the upright picture.
LENGTH_PX = 264
MARGIN_PX = 12
WIDTH_PX = 144

_WORKING_SIDE_PX = 640


@dataclass(frozen=True)
class Foot:
    """Holds a whole foot in the upright picture, and the way back to the camera's."""

    grey: Array
    cover: Array  # 0 to 1: the mask, with soft edges
    valleys: Array  # (n, 2), n ≥ 2, from the big toe outwards
    to_image: Array  # (2, 3), from the upright picture

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.to_image[:, :2]) < 0)

    def in_image(self, points_xy: Array) -> Array:
        return np.asarray(points_xy @ self.to_image[:, :2].T + self.to_image[:, 2])

    def cut(self, grey: Array, square: Array) -> Array:
        """Cuts a square out at the camera's resolution, unmirrored as a close-up would be."""
        corners = self.in_image(square)[[1, 0, 3, 2] if self.mirrored else [0, 1, 2, 3]]
        side = np.linalg.norm(corners[1] - corners[0])
        edges = (corners[[1, 3]] - corners[0]) / side
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        matrix = np.column_stack([edges.T, corners[0]])
        return cv2.warpAffine(grey, matrix, (round(side),) * 2, flags=flags)


def find_foot(grey: Array) -> Foot | None:
    """Returns the whole foot in a picture, or None. Of a pair, it is always the same foot."""
    step = -(-max(grey.shape) // _WORKING_SIDE_PX)
    if min(grey.shape) < step * params.LEAST_LENGTH_PX * params.BREADTH[0]:
        return None
    small = cv2.resize(grey, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    mask = otsu_mask(cv2.medianBlur(to_bytes(small), 3))
    if _border(mask).mean() > 0.5:  # a dark print on a light ground, or a negative
        mask, small = ~mask, small.max() - small
    feet = [foot for region in _large_regions(mask) if (foot := _upright(small, region, step))]
    return min(feet, key=lambda foot: foot.mirrored, default=None)


def _border(mask: Array) -> Array:
    return np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])


def _large_regions(mask: Array) -> list[Array]:
    """Returns the one or two large regions, each with the loose pieces beside it."""
    labels, ranked, areas = regions_by_size(mask)
    soles = []
    for label, area in zip(ranked[:2], areas, strict=False):
        if area < 0.6 * areas[0]:
            break
        sole = labels == label
        pieces = ranked[(areas > 0.003 * area) & (areas < 0.6 * area)]
        if len(pieces) and not _border(sole).any():
            away = cv2.distanceTransform((~sole).astype(np.uint8), cv2.DIST_L2, 3)
            near = np.intersect1d(pieces, labels[away < params.TOE_GAP * np.sqrt(area)])
            sole |= np.isin(labels, near)
        if not _border(sole).any():
            soles.append(fill_holes(sole))
    return soles


def _upright(small: Array, sole: Array, step: int) -> Foot | None:
    to_small = _upright_map(sole, params.LEAST_LENGTH_PX / step)
    if to_small is None:
        return None
    size = WIDTH_PX, LENGTH_PX + 2 * MARGIN_PX
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cover = cv2.warpAffine(sole.astype(np.float32), to_small, size, flags=flags)
    valleys = _toe_valleys(cover > 0.5)
    breadths = cover.sum(axis=1)
    toes_and_heel = breadths[[MARGIN_PX + round(back * LENGTH_PX) for back in (0.1, 0.88)]]
    if len(valleys) < 2 or toes_and_heel.min() < params.NARROWEST_END * breadths.max():
        return None
    grey = cv2.warpAffine(small, to_small, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    to_image = to_small * step + np.array([0, 0, (step - 1) / 2])
    return Foot(grey, cover, valleys, to_image)


def _upright_map(sole: Array, least_length_px: float) -> Array | None:
    """Returns the map from the upright picture to the mask, if that has a foot's proportions."""
    pixels = cv2.findNonZero(sole.astype(np.uint8)).reshape(-1, 2)
    places = np.ascontiguousarray(pixels.T, float)
    centre = places.mean(axis=1)
    places -= centre[:, np.newaxis]
    axes = np.linalg.eigh(places @ places.T)[1]
    across, along = axes.T @ places
    length = np.ptp(along)
    narrowest, widest = params.BREADTH
    if length < least_length_px or not narrowest < np.ptp(across) / length < widest:
        return None
    outlines, _ = cv2.findContours(
        sole.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    if len(pixels) < params.LEAST_FILL * cv2.contourArea(cv2.convexHull(np.concatenate(outlines))):
        return None
    back = (along - along.min()) / length
    ends = [np.count_nonzero(np.abs(back - at) < 0.06) for at in (0.27, 0.73)]
    if min(ends) > params.WIDEST_HEEL * max(ends):
        return None
    if ends[0] < ends[1]:
        axes[:, 1], along, back = -axes[:, 1], -along, 1 - back
    # The longest toes are on the inner side, and the arch leaves the midfoot on the outer.
    if across[back < 0.08].mean() > across[np.abs(back - 0.5) < 0.15].mean():
        axes[:, 0] *= -1
    linear = axes * length / LENGTH_PX
    tip = centre + axes[:, 1] * along.min()
    return np.column_stack([linear, tip - linear @ [WIDTH_PX / 2, MARGIN_PX]])


def _toe_valleys(mask: Array) -> Array:
    """Returns the deepest point of each notch in the front contour, left to right, as x and y."""
    radius = round(params.VALLEY_BRIDGE * len(mask))
    front = np.pad(mask[: round(params.TOES_END * len(mask))], ((radius, 0), (0, 0)))
    bridged = cv2.morphologyEx(front.astype(np.uint8), cv2.MORPH_CLOSE, disc(radius))
    contour = front.argmax(axis=0)
    under_bridge = cv2.distanceTransform(bridged, cv2.DIST_L2, 3)
    depths = under_bridge[contour, np.arange(len(contour))] - 1
    notched = np.flatnonzero(depths >= params.LEAST_VALLEY_DEPTH * len(mask))
    notches = np.split(notched, np.flatnonzero(np.diff(notched) > 1) + 1)
    columns = np.array([each[depths[each].argmax()] for each in notches if len(each)], int)
    return np.column_stack([columns, contour[columns] - radius])
