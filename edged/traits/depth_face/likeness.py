"""Whether an aligned surface has a nose and eye sockets where a face has them."""

import cv2
import numpy as np

from edged.traits.depth_face import generic_face
from edged.vision.arrays import Array
from edged.vision.relief import heights_above, local_means

_CELLS = generic_face.CELLS // 2
_MIDDLE = generic_face.oval(50, -65, 35)[::2, ::2]
_DETAIL_CELLS = 2  # anything broader is the roundness that the back of a head has too
_FAINT_MM2 = 300  # a sum of squares; so little relief resembles nothing


def _featureless() -> Array:
    known = np.isfinite(generic_face.RELIEF).astype(np.float32)
    sums, shares = (
        cv2.GaussianBlur(each, (0, 0), 2 * _DETAIL_CELLS)
        for each in (np.nan_to_num(generic_face.RELIEF), known)
    )
    return np.where(known > 0, sums / np.maximum(shares, 1e-9), np.float32(np.nan))


_FEATURELESS = _featureless()


def likeness(points: Array) -> float:
    """1 for the generic face's own detail; 0 for none, or for detail unrelated to it."""
    departures = generic_face.heights(points)
    generic = heights_above(_FEATURELESS, points) - departures
    # Both are sampled at the same places, so gaps in the surface favour neither.
    own, count = local_means(points, generic + departures, _CELLS, blur_cells=0.5)
    generic, _ = local_means(points, generic, _CELLS, blur_cells=0.5)
    known = count > 0.1
    layers = np.where(known[..., np.newaxis], cv2.merge([generic, own, np.ones_like(own)]), 0)
    used = _MIDDLE & known
    broad = cv2.GaussianBlur(layers, (0, 0), _DETAIL_CELLS)[used]
    generic, own, _ = (layers[used] - broad / broad[:, 2:]).T
    return float(2 * generic @ own / (generic @ generic + own @ own + _FAINT_MM2))
