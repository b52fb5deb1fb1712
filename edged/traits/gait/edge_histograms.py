"""Extracts the default features: histograms of edge direction in gait energy images."""

import cv2
import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail
from edged.traits.gait import parameters as params
from edged.traits.gait.cycles import energy_images
from edged.traits.gait.observation import observe
from edged.traits.matchers.centred import CentredMatcher, centred_features
from edged.traits.trace import Trace
from edged.vision.arrays import Array, unit_length
from edged.vision.gradients import gradient_histograms

_LEVELS = 1000  # to a row's length, in the stored bytes; no value comes near a quarter of it

MATCHER = CentredMatcher(
    floor=params.VARIANCE_FLOOR * _LEVELS**2, spreads=(params.SPREAD * _LEVELS**2,) * 2
)


def extract_edges(sample: Sample, trace: Trace) -> Features:
    seen = observe(sample, trace)
    walk = seen.walk
    # In profile every step looks much the same; from the front it takes two.
    period = seen.rhythm.step_frames * (1 if walk.in_profile else 2)
    images = energy_images(walk, period, params.STRETCHES)
    trace.picture("energy images", lambda: np.hstack(list(images)))
    rows = np.stack([_edge_directions(image) for image in images])
    return centred_features(
        rows, seen.quality, seen.advice, view=walk.in_profile, sides=[walk.reversed] * len(rows)
    )


def _edge_directions(image: Array) -> Array:
    margin = params.IGNORED_MARGIN_PX
    smooth = cv2.GaussianBlur(image, (0, 0), params.BLUR_PX)[:, margin:-margin]
    fine = gradient_histograms(smooth, 1, params.DIRECTIONS, signed=True)
    cells = cv2.GaussianBlur(fine, (0, 0), params.CELL_PX / 2)
    first = params.CELL_PX // 2
    row = unit_length(np.sqrt(cells[first :: params.CELL_PX, first :: params.CELL_PX].ravel()))
    return np.asarray(np.rint(_LEVELS * row).clip(0, 255), np.uint8)


def _variety(features: Features) -> float:
    """Returns how widely the edges are spread over directions; a rounded outline has few."""
    view = features.arrays["kinds"][0, 0]
    return float(features.arrays["rows"].mean() / params.SHARP_LEVELS[view])


_ADVICE = "the outline is blurred; focus the camera"
DETAIL = Detail(_variety, *params.EDGE_DETAIL, _ADVICE, params.DETAIL_STEEPENING)
