"""One silhouette from the fragments that an active scanner makes of a body."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from edged.records.errors import Unusable
from edged.traits.mmw_body.contrast import Contrast
from edged.vision.arrays import Array
from edged.vision.regions import disc

# As shares of the height of all that was found.
_SPECK = 0.015  # the side of a square too small to be part of a body
_WIDEST_GAP = 0.07  # shoulders and knees mirror the beam away over up to 12 cm
_BRIDGE = 0.02  # the width of a wrist
_NOTCH = 0.02  # radius, for the faintest edges
SHINS = (0.76, 0.90)  # from the top
# What is left over is somebody else when it has this share of the body's area.
_OTHER_PERSON = 0.08
_MOST_FRAGMENTS = 80
_REMOTENESS = 0.2  # pixels of gap that count as one pixel further from the trunk


def find_silhouette(contrast: Contrast) -> Array:
    """The fainter a scan's edges, the more ragged they are, and the wider the notches filled."""
    silhouette = _join_fragments(contrast.smooth > contrast.edge)
    notch = round(_NOTCH * (1 - 2 * contrast.edge) * silhouette.any(axis=1).sum())
    mask = cv2.morphologyEx(silhouette, cv2.MORPH_CLOSE, disc(notch)) > 0
    # People who touch make one silhouette.
    top, bottom = np.quantile(np.flatnonzero(mask.any(axis=1)), SHINS).astype(int)
    if np.median(count_legs(mask[top : bottom + 1])) > 2:
        raise Unusable("the scan shows more than one person, or is not of a whole body")
    return mask


def count_legs(rows: Array) -> Array:
    """The separate runs of pixels in each row."""
    counts: Array = (rows[:, 1:] & ~rows[:, :-1]).sum(axis=1) + rows[:, 0]
    return counts


def _join_fragments(mask: Array) -> Array:
    """The largest fragment and all within reach of it, bridged by their shortest gaps."""
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    height = int(mask.any(axis=1).sum())
    apart = [each for each in outlines if cv2.contourArea(each) > (_SPECK * height) ** 2]
    if not 0 < len(apart) <= _MOST_FRAGMENTS:
        raise Unusable("the scan shows scattered specks and no body")
    apart.sort(key=cv2.contourArea)
    joined = [apart.pop()]
    silhouette = np.zeros(mask.shape, np.uint8)
    while apart:
        at, start, end = _shortest_gap(joined, apart, _WIDEST_GAP * height)
        if np.linalg.norm(end - start) > _WIDEST_GAP * height:
            break
        joined.append(apart.pop(at))
        cv2.line(silhouette, start.tolist(), end.tolist(), (1,), max(round(_BRIDGE * height), 1))
    if sum(map(cv2.contourArea, apart)) > _OTHER_PERSON * sum(map(cv2.contourArea, joined)):
        raise Unusable("the scan shows more than one person, or a large object beside one")
    cv2.drawContours(silhouette, joined, -1, (1,), cv2.FILLED)
    return silhouette


def _shortest_gap(
    joined: list[Array], apart: list[Array], widest: float
) -> tuple[int, Array, Array]:
    """Which fragment is nearest to those joined, and the two ends of the gap."""
    near, far = np.concatenate(joined)[:, 0], np.concatenate(apart)[:, 0]
    gaps, partners = KDTree(near).query(far)
    # Limbs hang from the trunk: two raised hands may be nearer each other than an arm is to it.
    remoteness = np.linalg.norm(near[partners] - joined[0][:, 0].mean(axis=0), axis=1)
    best = np.where(gaps > widest, np.inf, gaps + _REMOTENESS * remoteness).argmin()
    owner = np.searchsorted(np.cumsum([len(each) for each in apart]), best, side="right")
    return int(owner), near[partners[best]], far[best]
