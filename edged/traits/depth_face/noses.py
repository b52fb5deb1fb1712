"""Places that might be the tip of a nose."""

import numpy as np

from edged.traits.depth_face import parameters as params
from edged.traits.depth_face.surface import Surface
from edged.vision.arrays import Array
from edged.vision.jit import kernel


def nose_candidates(surface: Surface) -> Array:
    """Returns the sharpest peaks. In profile the nose juts from the outline, which counts too."""
    angles = np.radians([0, 45, 90, 135])
    offsets = (
        np.stack([np.sin(angles), np.cos(angles)], axis=1) * params.TIP_RADIUS_MM / surface.pixel_mm
    )
    peaks = _sharpness(surface.frame.depth_mm, surface.trusted, np.rint(offsets).astype(np.int64))
    others = len(peaks) - len(peaks) // 6
    if others == len(peaks):
        return np.empty((0, 3), np.float32)
    sharpest = np.flatnonzero(peaks >= np.partition(peaks, others)[others])
    ranked = sharpest[np.argsort(-peaks[sharpest], kind="stable")]
    return _apart(surface.points.take(ranked[: len(peaks) // 6], axis=1))


@kernel
def _apart(points: Array) -> Array:
    """Returns the first points that lie clear of all kept before them, a row each."""
    kept = np.empty((params.MOST_NOSES, 3), np.float32)
    count = 0
    for at in range(points.shape[1]):
        x, y, z = points[0, at], points[1, at], points[2, at]
        clear = count < params.MOST_NOSES
        for other in range(count):
            square = (
                (x - kept[other, 0]) ** 2 + (y - kept[other, 1]) ** 2 + (z - kept[other, 2]) ** 2
            )
            clear &= square > params.NOSE_SPACING_MM**2
        if clear:
            kept[count, 0], kept[count, 1], kept[count, 2] = x, y, z
            count += 1
    return kept[:count]


@kernel
def _sharpness(depth_mm: Array, trusted: Array, offsets: Array) -> Array:
    """Returns how far the surface falls from each trusted pixel, along its flattest line."""
    rows, columns = np.nonzero(trusted)
    peaks = np.full(len(rows), np.inf)
    for at in range(len(rows)):
        here = depth_mm[rows[at], columns[at]]
        for line in range(len(offsets)):
            fall = 0.0
            for way in (-1, 1):
                y, x = rows[at] + way * offsets[line, 0], columns[at] + way * offsets[line, 1]
                seen = 0 <= y < depth_mm.shape[0] and 0 <= x < depth_mm.shape[1]
                there = depth_mm[y, x] if seen else 0
                fall += (
                    min(there - here, params.DEEPEST_FALL_MM)
                    if there > 0
                    else params.DEEPEST_FALL_MM
                )
            peaks[at] = min(peaks[at], fall)
    return peaks
