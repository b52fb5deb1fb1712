"""Finds where a background has learnt the walker.

Someone walking towards the camera covers the same pixels for most of the clip. Their likeness in
the model shows as a ghost in a frame without them: a region of foreground whose outline is an edge
in the model but not in the frame.
"""

import cv2
import numpy as np

from edged.traits.gait import parameters as tuned
from edged.vision.arrays import Array
from edged.vision.regions import disc


def ghosts(background: Array, frame: Array, mask: Array) -> Array:
    """Returns True where the background model has learnt the walker.

    Someone walking towards the camera covers the same pixels for most of the clip. In a frame
    without them, that leaves foreground whose outline is an edge in the model but not in the frame.
    """
    found = np.zeros(mask.shape, np.uint8)
    in_model, in_frame = (_edges(picture) for picture in (background, frame))
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, y = outline.reshape(-1, 2).astype(int).T
        is_large = cv2.contourArea(outline) >= tuned.LEAST_ABSORBED_AREA_PX
        if is_large and in_model[y, x].mean() > tuned.ABSORBED_EDGE_RATIO * in_frame[y, x].mean():
            cv2.drawContours(found, [outline], -1, (1,), cv2.FILLED)
    # Around such a region the walker came and went, and so passes for a second background.
    return cv2.dilate(found, disc(2)) > 0


def _edges(picture: Array) -> Array:
    edges: Array = np.atleast_3d(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, disc(1))).max(axis=2)
    return edges
