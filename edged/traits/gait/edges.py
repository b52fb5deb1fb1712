"""The default method: the directions of the edges in energy images."""

import cv2
import numpy as np

from edged.records.sample import Sample
from edged.traits.contract import Features
from edged.traits.detail import Detail
from edged.traits.gait.cycles import energy_images
from edged.traits.gait.observe import observe
from edged.traits.matchers.centred import CentredMatcher, centred_features
from edged.traits.trace import Trace
from edged.vision.arrays import Array, unit_length
from edged.vision.gradients import gradient_histograms

_STRETCHES = 6  # of one walk; their differences teach the matcher what to overlook
_BLUR_PX = 0.7
_CELL_PX = 4
_DIRECTIONS = 8
_IGNORED_MARGIN_PX = 4  # at each side, where only a long stride's toes reach
_LEVELS = 1000  # to a row's length, in the stored bytes; no value comes near a quarter of it
_SHARP_LEVELS = (14.0, 15.5)  # the mean of those bytes, from the front and in profile

MATCHER = CentredMatcher(floor=1e-4 * _LEVELS**2, spreads=(0.03 * _LEVELS**2,) * 2)


def extract_edges(sample: Sample, trace: Trace) -> Features:
    seen = observe(sample, trace)
    walk = seen.walk
    # In profile every step looks much the same; from the front it takes two.
    period = seen.rhythm.step_frames * (1 if walk.in_profile else 2)
    images = energy_images(walk, period, _STRETCHES)
    trace.picture("energy images", lambda: np.hstack(list(images)))
    rows = np.stack([_edge_directions(image) for image in images])
    return centred_features(
        rows, seen.quality, seen.advice, view=walk.in_profile, sides=[walk.reversed] * len(rows)
    )


def _edge_directions(image: Array) -> Array:
    smooth = cv2.GaussianBlur(image, (0, 0), _BLUR_PX)[:, _IGNORED_MARGIN_PX:-_IGNORED_MARGIN_PX]
    fine = gradient_histograms(smooth, 1, _DIRECTIONS, signed=True)
    cells = cv2.GaussianBlur(fine, (0, 0), _CELL_PX / 2)
    first = _CELL_PX // 2
    row = unit_length(np.sqrt(cells[first::_CELL_PX, first::_CELL_PX].ravel()))
    return np.asarray(np.rint(_LEVELS * row).clip(0, 255), np.uint8)


def _variety(features: Features) -> float:
    """Returns how widely the edges are spread over directions; a rounded outline has few."""
    view = features.arrays["kinds"][0, 0]
    return float(features.arrays["rows"].mean() / _SHARP_LEVELS[view])


DETAIL = Detail(_variety, 1, 0.65, 0.35, "the outline is blurred; focus the camera", steepening=2.5)
