"""Signs that a frame is no longer as its camera made it, and would read as a stranger's.

Resizing changes the focal length, and faces differ too much in size to tell by that.
"""

import numpy as np

from edged.traits.depth_face import parameters as params
from edged.vision.arrays import Array
from edged.vision.jit import kernel


@kernel
def is_blended(depth_mm: Array) -> bool:
    """Returns whether readings were averaged with the zeros of gaps, as smooth resizing does.

    Depth then climbs from the edge of each gap. With noise it falls as often.
    """
    edges = ramps = 0
    for line in depth_mm:
        for at in range(1, len(line) - 1):
            edge, inner = line[at], max(line[at - 1], line[at + 1])
            if min(line[at - 1], line[at + 1]) == 0 and edge > 0 and inner > 0:
                edges += 1
                ramps += int(edge < params.RAMP * inner) - int(inner < params.RAMP * edge)
    return ramps > params.MOST_RAMPS * (edges + params.PRIOR_EDGES)


def repeats_pixels(head_mm: Array) -> bool:
    """Returns whether whole rows and columns stand twice, as after plain enlarging.

    Resizing changes the focal length, and faces differ too much in size to tell by that.
    """
    for lines in (head_mm, head_mm.T):
        varied = lines[np.count_nonzero(np.diff(lines), axis=1) >= params.LEAST_VARIED]
        if (varied[1:] == varied[:-1]).all(axis=1).sum() <= params.MOST_REPEATS * len(varied) + 1:
            return False
    return True


def depth_step_mm(head_mm: Array) -> float:
    """Returns the usual distance between one depth that occurs and the next."""
    steps = np.diff(np.flatnonzero(np.bincount(head_mm.astype(np.intp).ravel())[1:]))
    return float(np.sort(steps)[len(steps) // 2]) if len(steps) else 0.0
