"""How badly the generic face, in a given pose, explains what the camera saw."""

import numpy as np

from edged.traits.depth_face import generic_face
from edged.traits.depth_face.surface import Surface
from edged.vision.arrays import Array, unit_length
from edged.vision.jit import kernel
from edged.vision.relief import beneath

_PRESUMED_WRONG = 4.0  # landmarks; a face turned right away must not fit for lack of any


def _landmarks() -> Array:
    """Rows of place and outward normal, twice as dense around the nose and eyes."""
    chosen = np.zeros(generic_face.RELIEF.shape, bool)
    chosen[::4, ::4] = generic_face.oval(62, -85, 70)[::4, ::4]
    chosen[::2, ::2] |= generic_face.oval(32, -55, 22)[::2, ::2]
    places = generic_face.POINTS[chosen]
    normals = np.array([beneath(generic_face.RELIEF, *place)[1:] for place in places])
    rows: Array = np.hstack([places, unit_length(normals)])[np.isfinite(normals).all(axis=1)]
    return rows


_LANDMARKS = _landmarks()


def misfits(surface: Surface, poses: Array, tolerance_mm: float, every: int = 1) -> Array:
    """For each pose, the share of the face's visible landmarks that are not where they belong.

    A landmark that is `tolerance_mm` off counts as half wrong.
    """
    frame = surface.frame
    camera = (frame.depth_mm, frame.focal_px, frame.centre_xy, surface.front_mm)
    return _misfits(poses, _LANDMARKS[::every].copy(), tolerance_mm, *camera)


@kernel
def _misfits(
    poses: Array,
    landmarks: Array,
    tolerance_mm: float,
    depth_mm: Array,
    focal_px: float,
    centre_xy: tuple[float, float],
    front_mm: Array,
) -> Array:
    shares = np.empty(len(poses))
    for at in range(len(poses)):
        pose = poses[at]
        origin = _unturn(pose, pose[0, 3], pose[1, 3], pose[2, 3])
        wrong = seen = _PRESUMED_WRONG
        for mark in range(len(landmarks)):
            x, y, z = _unturn(pose, landmarks[mark, 0], landmarks[mark, 1], landmarks[mark, 2])
            x += front_mm[0] - origin[0]
            y += front_mm[1] - origin[1]
            z += front_mm[2] - origin[2]
            normal = _unturn(pose, landmarks[mark, 3], landmarks[mark, 4], landmarks[mark, 5])
            x, y = x / z, y / z
            facing = -(normal[0] * x + normal[1] * y + normal[2])
            if not facing > 0:
                continue
            column, row = focal_px * x + centre_xy[0] + 0.5, focal_px * y + centre_xy[1] + 0.5
            miss = 1.0
            if 0 <= row < depth_mm.shape[0] and 0 <= column < depth_mm.shape[1]:
                gap = ((depth_mm[int(row), int(column)] - z) * max(facing, 0.5)) ** 2
                miss = gap / (gap + tolerance_mm**2)
            wrong += facing * miss
            seen += facing
        shares[at] = wrong / seen
    return shares


@kernel
def _unturn(pose: Array, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        pose[0, 0] * x + pose[1, 0] * y + pose[2, 0] * z,
        pose[0, 1] * x + pose[1, 1] * y + pose[2, 1] * z,
        pose[0, 2] * x + pose[1, 2] * y + pose[2, 2] * z,
    )
