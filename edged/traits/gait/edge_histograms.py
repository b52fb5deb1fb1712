"""Extracts the default features: histograms of the directions of a walker's outline."""

from functools import cache

import cv2
import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail
from edged.traits.gait import parameters as params
from edged.traits.gait.cycles import stretches
from edged.traits.gait.observation import observe
from edged.traits.gait.silhouettes import body_axis
from edged.traits.matchers.centred import centred_features
from edged.traits.trace import Trace
from edged.vision.arrays import Array, unit_length
from edged.vision.jit import kernel
from edged.vision.regions import disc

_BLUR_SIZE = (7, 7)  # pixels
_STEEPEST = 255  # the greatest difference between two bytes


def extract_edges(sample: Sample, trace: Trace) -> Features:
    """Returns a row of histograms for each stretch of the walk. Together they use every frame."""
    seen = observe(sample, trace)
    walk = seen.walk
    # In profile every step looks much the same; from the front it takes two.
    period = seen.rhythm.step_frames * (1 if walk.in_profile else 2)
    parts = stretches(walk, max(period, len(walk.frames) / params.STRETCHES), params.STRETCHES)
    trace.picture("energy images", lambda: np.hstack([walk.fine[at].mean(axis=0) for at in parts]))
    figures = walk.fine if walk.in_profile else _without_clutter(walk.fine)
    strip = figures.reshape(-1, figures.shape[2])
    smooth = cv2.GaussianBlur(strip, _BLUR_SIZE, params.BLUR_PX).reshape(figures.shape)
    axis = body_axis(walk)
    cells = np.stack([_histograms(smooth[at], axis) for at in parts])
    if not walk.in_profile:  # a body is symmetric, and shadows and clutter are not
        cells += params.MIRROR_WEIGHT * _mirrored(cells)
    levels = params.LEVELS * unit_length(cells.reshape(len(parts), -1))
    rows = np.rint(levels).clip(0, 255).astype(np.uint8)
    return centred_features(
        rows, seen.quality, seen.advice, view=walk.in_profile, sides=[walk.reversed] * len(rows)
    )


def _without_clutter(silhouettes: Array) -> Array:
    """Clears what lies far from a frontal walker's usual outline, which limbs hardly leave."""
    usual = silhouettes.mean(axis=0, dtype=np.float32) > 127
    return np.asarray(silhouettes * cv2.dilate(usual.view(np.uint8), disc(params.SWAY_PX)))


def _histograms(silhouettes: Array, axis: float) -> Array:
    """Returns the edges' strength as (*CELLS, DIRECTIONS). Each is shared between cells."""
    _, height, width = silhouettes.shape
    down, across = params.CELLS
    by_pixel = _edge_strengths(silhouettes, _directions())
    rows = _shares((np.arange(height) + 0.5) * down / height - 0.5, down)
    columns = _shares((np.arange(width) - axis) / params.CELL_WIDTH_PX + (across - 1) / 2, across)
    cells = columns @ (rows @ by_pixel.reshape(height, -1)).reshape(down, width, -1)
    return np.asarray(cells**params.POWER)


def _mirrored(cells: Array) -> Array:
    directions = (params.DIRECTIONS // 2 - np.arange(params.DIRECTIONS)) % params.DIRECTIONS
    return cells[..., ::-1, directions]


def _shares(places: Array, cells: int) -> Array:
    """Returns the share that each cell takes of each place, which is measured in cells."""
    apart = np.abs(places - np.arange(cells)[:, np.newaxis])
    return np.asarray(np.maximum(1 - apart, 0), np.float32)


@cache
def _directions() -> Array:
    """Returns a table of the direction, in bins, of each gradient that bytes can have."""
    down, across = np.ogrid[-_STEEPEST : _STEEPEST + 1, -_STEEPEST : _STEEPEST + 1]
    return np.asarray(np.arctan2(down, across) / (2 * np.pi) % 1 * params.DIRECTIONS, np.float32)


@kernel
def _edge_strengths(silhouettes: Array, directions: Array) -> Array:
    """Returns the gradients' lengths by pixel and direction, summed over the frames."""
    _, height, width = silhouettes.shape
    sums = np.zeros((height, width, params.DIRECTIONS), np.float32)
    for y in range(1, height - 1):
        for image in silhouettes:
            for x in range(1, width - 1):
                across = np.int32(image[y, x + 1]) - np.int32(image[y, x - 1])
                down = np.int32(image[y + 1, x]) - np.int32(image[y - 1, x])
                if across or down:
                    length = np.sqrt(np.float32(across * across + down * down))
                    direction = directions[down + _STEEPEST, across + _STEEPEST]
                    lower = int(direction)
                    upper_share = length * (direction - np.float32(lower))
                    sums[y, x, lower] += length - upper_share
                    sums[y, x, lower + 1 if lower + 1 < params.DIRECTIONS else 0] += upper_share
    return sums


def _sharpness(features: Features) -> float:
    """Returns how abruptly the edges change from one height to the next. Blur rounds them."""
    view = features.arrays["kinds"][0, 0]
    cells = features.arrays["rows"].mean(axis=0).reshape(params.CELLS[0], -1)
    fine, coarse = (np.abs(np.diff(cells, order, axis=0)).sum() for order in (3, 1))
    return float(fine / max(coarse, 1) / params.SHARPNESS[view])


_ADVICE = "the outline is blurred; focus the camera"
DETAIL = Detail(_sharpness, *params.EDGE_DETAIL, _ADVICE, params.DETAIL_STEEPENING)
