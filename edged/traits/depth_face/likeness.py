"""Whether an aligned surface has a nose and eye sockets where a face has them."""

import cv2
import numpy as np

from edged.traits.depth_face import generic_face
from edged.vision.arrays import Array
from edged.vision.relief import local_means

_CELLS = generic_face.CELLS // 2
_MIDDLE = generic_face.oval(50, -65, 35)[::2, ::2]
_GENERIC = np.nan_to_num(cv2.resize(generic_face.RELIEF, (_CELLS, _CELLS)))
_DETAIL_CELLS = 2  # anything broader is the roundness that the back of a head has too
_FAINT_MM2 = 100  # a sum of squares; so little relief resembles nothing


def likeness(points: Array) -> float:
    """The correlation, −1 to 1, of the surface's detail with the generic face's."""
    heights, count = local_means(points, generic_face.heights(points), _CELLS, blur_cells=0.5)
    known = ((count > 0.1) & (_GENERIC > 0)).astype(np.float32)
    layers = cv2.merge([_GENERIC * known, (_GENERIC + np.nan_to_num(heights)) * known, known])
    used = _MIDDLE & (known > 0)
    broad = cv2.GaussianBlur(layers, (0, 0), _DETAIL_CELLS)[used]
    generic, own, _ = (layers[used] - broad / broad[:, 2:]).T
    spreads = (generic @ generic + _FAINT_MM2) * (own @ own + _FAINT_MM2)
    return float(generic @ own / np.sqrt(spreads))
