"""Makes one silhouette from the fragments that an active scanner shows of a body."""

from itertools import accumulate

import cv2
import numpy as np

from edged.records.errors import Unusable
from edged.traits.mmw_body import parameters as params
from edged.traits.mmw_body.contrast import Contrast
from edged.vision.arrays import Array
from edged.vision.jit import kernel
from edged.vision.regions import disc


def find_silhouette(contrast: Contrast) -> Array:
    """Returns the body's mask. Fainter edges are more ragged, so wider notches are filled."""
    silhouette = _join_fragments(contrast.smooth > contrast.edge)
    _, top, _, height = cv2.boundingRect(silhouette)
    if notch := round(params.NOTCH * (1 - 2 * contrast.edge) * height):
        silhouette = cv2.morphologyEx(silhouette, cv2.MORPH_CLOSE, disc(notch))
    mask = silhouette.view(bool)
    # People who touch make one silhouette.
    first, last = (top + int(depth * (height - 1)) for depth in params.SHIN_DEPTHS)
    legs = count_runs(mask[first : last + 1])
    if 2 * np.count_nonzero(legs > 2) >= len(legs):
        raise Unusable("the scan shows more than one person, or is not of a whole body")
    return mask


@kernel
def count_runs(rows: Array) -> Array:
    """Counts the separate runs of pixels in each row."""
    counts = np.empty(len(rows), np.int64)
    for at, row in enumerate(rows):
        runs = int(row[0])
        for column in range(len(row) - 1):
            runs += row[column + 1] > row[column]
        counts[at] = runs
    return counts


def _join_fragments(mask: Array) -> Array:
    """Returns the largest fragment and all within its reach, bridged by their shortest gaps."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    height = int(np.count_nonzero(mask.any(axis=1)))
    fragments = [each for each in outlines if cv2.contourArea(each) > (params.SPECK * height) ** 2]
    if not 0 < len(fragments) <= params.MOST_FRAGMENTS:
        raise Unusable("the scan shows scattered specks and no body")
    fragments.sort(key=cv2.contourArea, reverse=True)
    xs, ys = np.concatenate(fragments)[:, 0].T.copy()
    starts = np.array([0, *accumulate(map(len, fragments))])
    joined, silhouette = fragments[:1], np.zeros(mask.shape, np.uint8)
    for at, *ends in _bridges(xs, ys, starts, params.WIDEST_GAP * height).tolist():
        joined.append(fragments[at])
        cv2.line(silhouette, ends[:2], ends[2:], (1,), max(round(params.BRIDGE * height), 1))
    whole, body = (sum(map(cv2.contourArea, each)) for each in (fragments, joined))
    if whole - body > params.OTHER_PERSON * body:
        raise Unusable("the scan shows more than one person, or a large object beside one")
    cv2.drawContours(silhouette, joined, -1, (1,), cv2.FILLED)
    return silhouette


@kernel
def _bridges(xs: Array, ys: Array, starts: Array, widest: float) -> Array:
    """Returns a row for each fragment that joins the first: its number and its gap's two ends.

    Fragment n has the points from `starts[n]` up to the next start.
    """
    fragments = len(starts) - 1
    trunk_x, trunk_y = xs[: starts[1]].mean(), ys[: starts[1]].mean()
    # For each point, its squared gap to all that is joined, and the point at the other end.
    squares, partners = np.full(len(xs), int(widest**2) + 1), np.full(len(xs), -1)
    is_joined, bridges = np.zeros(fragments, np.bool_), np.empty((fragments, 5), np.int64)
    newest = 0
    for made in range(fragments):
        is_joined[newest] = True
        first, end = starts[newest], starts[newest + 1]
        least, near, far = np.inf, 0, 0
        for fragment in range(fragments):
            if is_joined[fragment]:
                continue
            for at in range(starts[fragment], starts[fragment + 1]):
                other = first
                while other < end:
                    dx, dy = abs(xs[other] - xs[at]), abs(ys[other] - ys[at])
                    if dx * dx + dy * dy < squares[at]:
                        squares[at], partners[at] = dx * dx + dy * dy, other
                    # An outline moves a pixel a point, so it cannot come within reach sooner.
                    other += max(max(dx, dy) - int(widest), 1)
                partner = partners[at]
                if partner < 0:
                    continue
                # Limbs hang from the trunk: two raised hands may be nearer each other than to it.
                remoteness = np.sqrt((xs[partner] - trunk_x) ** 2 + (ys[partner] - trunk_y) ** 2)
                cost = np.sqrt(squares[at]) + params.REMOTENESS * remoteness
                if cost < least:
                    least, near, far, newest = cost, partner, at, fragment
        if is_joined[newest]:
            return bridges[:made]
        bridge = bridges[made]
        bridge[0] = newest
        bridge[1], bridge[2], bridge[3], bridge[4] = xs[near], ys[near], xs[far], ys[far]
    return bridges[:0]  # never reached: the last round finds nothing left to join
