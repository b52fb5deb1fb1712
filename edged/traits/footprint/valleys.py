"""The valleys between the toes of an upright foot."""

import cv2
import numpy as np

from edged.traits.footprint import parameters as tuned
from edged.vision.arrays import Array
from edged.vision.regions import disc


def toe_valleys(mask: Array) -> Array:
    """Returns the deepest point of each notch in the front contour, left to right, as x and y."""
    radius = round(tuned.VALLEY_BRIDGE * len(mask))
    front = np.pad(mask[: round(tuned.TOES_END * len(mask))], ((radius, 0), (0, 0)))
    bridged = cv2.morphologyEx(front.astype(np.uint8), cv2.MORPH_CLOSE, disc(radius))
    contour = front.argmax(axis=0)
    under_bridge = cv2.distanceTransform(bridged, cv2.DIST_L2, 3)
    depths = under_bridge[contour, np.arange(len(contour))] - 1
    notched = np.flatnonzero(depths >= tuned.LEAST_VALLEY_DEPTH * len(mask))
    notches = np.split(notched, np.flatnonzero(np.diff(notched) > 1) + 1)
    columns = np.array([each[depths[each].argmax()] for each in notches if len(each)], int)
    return np.column_stack([columns, contour[columns] - radius])
