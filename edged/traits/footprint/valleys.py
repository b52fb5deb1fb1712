"""The valleys between the toes of an upright foot."""

import cv2
import numpy as np

from edged.vision.arrays import Array
from edged.vision.regions import disc

# In heights of the picture, which is a little longer than the foot.
_BRIDGE = 0.04  # radius of a disc too large to enter a valley
_LEAST_DEPTH = 0.006  # toes that touch still leave a notch
_TOES_END = 0.33


def toe_valleys(mask: Array) -> Array:
    """The deepest point of each notch in the front contour, left to right, as x and y."""
    radius = round(_BRIDGE * len(mask))
    front = np.pad(mask[: round(_TOES_END * len(mask))], ((radius, 0), (0, 0)))
    bridged = cv2.morphologyEx(front.astype(np.uint8), cv2.MORPH_CLOSE, disc(radius))
    contour = front.argmax(axis=0)
    under_bridge = cv2.distanceTransform(bridged, cv2.DIST_L2, 3)
    depths = under_bridge[contour, np.arange(len(contour))] - 1
    notched = np.flatnonzero(depths >= _LEAST_DEPTH * len(mask))
    notches = np.split(notched, np.flatnonzero(np.diff(notched) > 1) + 1)
    columns = np.array([each[depths[each].argmax()] for each in notches if len(each)], int)
    return np.column_stack([columns, contour[columns] - radius])
