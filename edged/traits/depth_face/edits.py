"""Signs that a frame is no longer as its camera made it, and would read as a stranger's.

Resizing changes the focal length, and faces differ too much in size to tell by that.
"""

import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel

_RAMP = 0.9  # a reading under this share of the next one is not on the same surface
_MOST_RAMPS = 0.12  # of the edges of gaps; cameras make under 0.02, and resizing over 0.2
_DOUBT_EDGES = 20
_MOST_REPEATS = 0.05  # of a head's rows, and of its columns
_LEAST_VARIED = 10  # steps in depth along a line; a plainer one may repeat by chance


@kernel
def is_blended(depth_mm: Array) -> bool:
    """Whether readings were averaged with the zeros that mean none, as smooth resizing does.

    Depth then climbs from the edge of each gap. With noise it falls as often.
    """
    edges = ramps = 0
    for line in depth_mm:
        for at in range(1, len(line) - 1):
            edge, inner = line[at], max(line[at - 1], line[at + 1])
            if min(line[at - 1], line[at + 1]) == 0 and edge > 0 and inner > 0:
                edges += 1
                ramps += int(edge < _RAMP * inner) - int(inner < _RAMP * edge)
    return ramps > _MOST_RAMPS * (edges + _DOUBT_EDGES)


def repeats_pixels(head_mm: Array) -> bool:
    """Whether whole rows and columns stand twice, as after enlarging without smoothing."""
    for lines in (head_mm, head_mm.T):
        varied = lines[np.count_nonzero(np.diff(lines), axis=1) >= _LEAST_VARIED]
        if (varied[1:] == varied[:-1]).all(axis=1).sum() <= _MOST_REPEATS * len(varied) + 1:
            return False
    return True


def depth_step_mm(head_mm: Array) -> float:
    """The usual distance between one depth that occurs and the next."""
    steps = np.diff(np.flatnonzero(np.bincount(head_mm.astype(np.intp).ravel())[1:]))
    return float(np.sort(steps)[len(steps) // 2]) if len(steps) else 0.0
