"""Describes and compares what needs no ridges: a foot's shape, and the marks on its sole."""

import cv2
import numpy as np

from edged.traits.contract import Features
from edged.traits.detail import Detail, roughness
from edged.traits.footprint import parameters as params
from edged.traits.footprint.foot import LENGTH_PX, MARGIN_PX, Foot
from edged.vision.arrays import Array, unit_length
from edged.vision.regions import disc

_PARTS = 3  # forefoot, arch and heel shift separately


def foot_shape(foot: Foot) -> Array:
    """Returns both edges and the toes' tips, in foot lengths since the distance is unknown."""
    behind = foot.cover[MARGIN_PX + round(0.28 * LENGTH_PX) : MARGIN_PX + round(0.97 * LENGTH_PX)]
    edges = [_gaps(side, params.EDGE_BANDS) for side in (behind, behind[:, ::-1])]
    middle, reach = foot.cover.shape[1] // 2, round(0.15 * LENGTH_PX)
    toes = foot.cover[:, middle - reach : middle + reach]
    # The toes are bridged, since the gaps between them open and close.
    tips = _gaps(cv2.dilate(toes, np.ones((1, 13), np.uint8)).T, params.TOE_BANDS)
    return np.concatenate([*edges, params.TOE_WEIGHT * tips]).astype(np.float32) / LENGTH_PX


def sole_texture(foot: Foot) -> Array:
    """Returns fine shading at an even contrast, as signed bytes that are 0 off the sole."""
    inner = cv2.erode((foot.cover > 0.5).astype(np.float32), disc(params.RIM_PX))

    def mean_around(image: Array, sigma_px: float) -> Array:
        sums, weights = (cv2.GaussianBlur(x, (0, 0), sigma_px) for x in (image * inner, inner))
        return np.asarray(sums / np.maximum(weights, 1e-3))

    fine, coarse = (mean_around(foot.grey, sigma) for sigma in params.DETAIL_PX)
    shrink = 1 / params.CELL_PX
    detail = cv2.resize((fine - coarse) * inner, None, None, shrink, shrink, cv2.INTER_AREA)
    contrast = max(2 * float(detail.std()), params.FAINTEST_TEXTURE * float(np.ptp(foot.grey)))
    # It saturates, so that one deep fold, which every foot has, does not outweigh the rest.
    return np.asarray(np.rint(127 * np.tanh(detail / contrast)), np.int8)


def shape_similarities(probe: Array, shapes: Array) -> Array:
    distances = np.sqrt(np.square(shapes - probe).mean(axis=1))
    return np.asarray(-np.log(np.hypot(distances, params.LEAST_DISTANCE)))


def texture_similarities(probe: Array, textures: Array) -> Array:
    """Returns Fisher's z of each correlation, with each part of the sole at its best shift.

    A foot on a light ground is read as a negative, so a plain match in reverse also counts.
    """
    steps = range(-params.SHIFT_CELLS, params.SHIFT_CELLS + 1)
    shifted = np.stack([np.roll(probe, (y, x), (0, 1)) for y in steps for x in steps])
    ours, theirs = (
        unit_length(each.reshape(len(each), _PARTS, -1).astype(np.float32))
        for each in (shifted, textures)
    )
    by_shift = theirs.transpose(1, 0, 2) @ ours.transpose(1, 2, 0)
    direct, reverse = by_shift.max(axis=2).mean(axis=0), -by_shift.min(axis=2).mean(axis=0)
    correlations = np.where(reverse > np.maximum(direct, params.CLEAR_MATCH), reverse, direct)
    return np.asarray(np.arctanh(np.minimum(correlations, 0.99)))


def sole_code(shape: Array, texture: Array) -> Array:
    """Returns the shape, and the texture's long waves, which a small shift leaves alone."""
    along, across = params.CODE_WAVES
    waves = cv2.dct(texture.astype(np.float32))[4:, 1:][:along, :across]
    return np.concatenate([params.CODE_SHAPE_WEIGHT * shape, unit_length(waves.ravel())])


def _gaps(cover: Array, bands: int) -> Array:
    """Returns, for each band of rows, the mean number of pixels before the foot begins."""
    gaps = (1 - np.maximum.accumulate(cover, axis=1)).sum(axis=1)
    return np.array([band.mean() for band in np.array_split(gaps, bands)])


def _texture_roughness(features: Features) -> float:
    """Returns infinity for a close-up, whose ridges only match less as they fade."""
    return roughness(features.arrays["texture"]) if "texture" in features.arrays else np.inf


DETAIL = Detail(_texture_roughness, *params.TEXTURE_DETAIL, "the sole is blurred; focus the camera")
