"""Extracts the default features: histograms of edge direction in gait energy images."""

import cv2
import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail
from edged.traits.gait import parameters as tuned
from edged.traits.gait.cycles import energy_images
from edged.traits.gait.observation import observe
from edged.traits.matchers.centred import CentredMatcher, centred_features
from edged.traits.trace import Trace
from edged.vision.arrays import Array, unit_length
from edged.vision.gradients import gradient_histograms

_LEVELS = 1000  # to a row's length, in the stored bytes; no value comes near a quarter of it

MATCHER = CentredMatcher(
    floor=tuned.VARIANCE_FLOOR * _LEVELS**2, spreads=(tuned.SPREAD * _LEVELS**2,) * 2
)


def extract_edges(sample: Sample, trace: Trace) -> Features:
    seen = observe(sample, trace)
    walk = seen.walk
    # In profile every step looks much the same; from the front it takes two.
    period = seen.rhythm.step_frames * (1 if walk.in_profile else 2)
    images = energy_images(walk, period, tuned.STRETCHES)
    trace.picture("energy images", lambda: np.hstack(list(images)))
    rows = np.stack([_edge_directions(image) for image in images])
    return centred_features(
        rows, seen.quality, seen.advice, view=walk.in_profile, sides=[walk.reversed] * len(rows)
    )


def _edge_directions(image: Array) -> Array:
    smooth = cv2.GaussianBlur(image, (0, 0), tuned.BLUR_PX)[
        :, tuned.IGNORED_MARGIN_PX : -tuned.IGNORED_MARGIN_PX
    ]
    fine = gradient_histograms(smooth, 1, tuned.DIRECTIONS, signed=True)
    cells = cv2.GaussianBlur(fine, (0, 0), tuned.CELL_PX / 2)
    first = tuned.CELL_PX // 2
    row = unit_length(np.sqrt(cells[first :: tuned.CELL_PX, first :: tuned.CELL_PX].ravel()))
    return np.asarray(np.rint(_LEVELS * row).clip(0, 255), np.uint8)


def _variety(features: Features) -> float:
    """Returns how widely the edges are spread over directions; a rounded outline has few."""
    view = features.arrays["kinds"][0, 0]
    return float(features.arrays["rows"].mean() / tuned.SHARP_LEVELS[view])


DETAIL = Detail(_variety, *tuned.EDGE_DETAIL, "the outline is blurred; focus the camera")
