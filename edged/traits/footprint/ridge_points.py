"""Finds the endings and bifurcations of ridges, and describes them alike at any rotation."""

import cv2
import numpy as np

from edged.traits.footprint import parameters as tuned
from edged.traits.footprint.ridges import PERIOD_PX, Ridges
from edged.traits.trace import Trace
from edged.vision.arrays import Array
from edged.vision.drawing import BLUE, ORANGE, with_lines, with_points
from edged.vision.minutiae import Minutiae, drop_close, find_minutiae
from edged.vision.regions import disc
from edged.vision.thinning import BIFURCATION, ENDING, prune, thin


def ridge_points(ridges: Ridges, trace: Trace) -> Array:
    """Returns the true minutiae as rows of x and y in periods, and the angle."""
    dark = (ridges.wave.real < 0) & ridges.mask
    skeleton = prune(thin(dark), round(tuned.SPUR * PERIOD_PX))
    found = find_minutiae(skeleton, round(tuned.TRACK * PERIOD_PX), (ENDING, BIFURCATION))
    inner = cv2.erode(ridges.mask.astype(np.uint8), disc(round(tuned.EDGE_MARGIN * PERIOD_PX)))
    true = drop_close(found.inside(inner), tuned.CLOSEST * PERIOD_PX)
    x, y = true.xy.astype(int).T
    # An ending points into its ridge and a fork between its arms: both to the added ridge.
    along = ridges.normals[y, x] + np.pi / 2
    angles = np.where(np.cos(true.angles - along) > 0, along, along - np.pi)
    trace.picture("Enhanced ridges", lambda: ridges.wave.real * ridges.mask)
    trace.picture("Endings (orange) and bifurcations (blue)", lambda: _drawn(skeleton, true))
    clearest = np.argsort(-ridges.clarity[y, x], kind="stable")[: tuned.MOST_POINTS]
    return np.column_stack([true.xy / PERIOD_PX, angles])[clearest].astype(np.float32)


def _drawn(skeleton: Array, minutiae: Minutiae) -> Array:
    picture = np.dstack([skeleton * 110] * 3)
    for kind, colour in ((ENDING, ORANGE), (BIFURCATION, BLUE)):
        some = minutiae.select(minutiae.kinds == kind)
        tips = some.xy + PERIOD_PX * np.column_stack([np.cos(some.angles), np.sin(some.angles)])
        picture = with_points(picture, some.xy, colour)
        picture = with_lines(picture, np.stack([some.xy, tips], axis=1), colour)
    return picture
