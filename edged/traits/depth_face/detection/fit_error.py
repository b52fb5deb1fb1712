"""Measures how badly the generic face, in a given pose, explains what the camera saw."""

import numpy as np

from edged.traits.depth_face import generic_face
from edged.traits.depth_face import parameters as params
from edged.traits.depth_face.detection.surface import Surface
from edged.traits.depth_face.relief import ALONG_X, X, Y, Z, as_points, move, surveyed
from edged.vision.arrays import Array, unit_length
from edged.vision.jit import kernel

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)


def _landmarks() -> tuple[Array, Array]:
    """Returns places and their outward normals, twice as dense around the nose and eyes."""
    chosen = np.zeros(generic_face.RELIEF.shape, bool)
    chosen[::4, ::4] = generic_face.oval(62, -85, 70)[::4, ::4]
    chosen[::2, ::2] |= generic_face.oval(32, -55, 22)[::2, ::2]
    places = generic_face.POINTS[chosen]
    normals = unit_length(surveyed(generic_face.RELIEF, as_points(places))[ALONG_X:].T)
    known = np.isfinite(normals).all(axis=1)
    return places[known], normals[known]


_PLACES, _NORMALS = _landmarks()


def fit_errors(surface: Surface, poses: Array, tolerance_mm: float, every: int = 1) -> Array:
    """Returns, for each pose, the share of the visible landmarks that are out of place.

    A landmark that is `tolerance_mm` off counts as half wrong.
    """
    frame = surface.frame
    landmarks = as_points(_PLACES[::every]), as_points(_NORMALS[::every])
    lens = np.array([frame.focal_px, *frame.centre_xy], np.float32)
    return _fit_errors(poses, *landmarks, tolerance_mm, frame.depth_mm, lens, surface.front_mm)


@kernel
def _fit_errors(
    poses: Array,
    places: Array,
    normals: Array,
    tolerance_mm: float,
    depth_mm: Array,
    lens: Array,
    front_mm: Array,
) -> Array:
    shares, to_camera = np.empty(len(poses)), np.empty((3, 4))
    placed, turned = np.empty_like(places), np.empty_like(normals)
    facing, read_mm = np.empty((2, places.shape[1]), np.float32)
    tolerance = np.float32(tolerance_mm**2)
    for which in range(len(poses)):
        pose = poses[which]
        for axis in range(3):
            for other in range(3):
                to_camera[axis, other] = pose[other, axis]
            to_camera[axis, 3] = 0
        move(normals, to_camera, turned)
        for axis in range(3):
            to_camera[axis, 3] = front_mm[axis]
            for other in range(3):
                to_camera[axis, 3] -= pose[other, axis] * pose[other, 3]
        move(places, to_camera, placed)
        _project(placed, turned, lens, facing)
        _read(depth_mm, placed, read_mm)
        wrong = seen = _ZERO
        for at in range(len(facing)):
            gap = ((read_mm[at] - placed[Z, at]) * max(facing[at], params.LEAST_FACING)) ** 2
            wrong += facing[at] * gap / (gap + tolerance)
            seen += facing[at]
        shares[which] = (wrong + params.PRESUMED_WRONG) / (seen + params.PRESUMED_WRONG)
    return shares


@kernel
def _project(places: Array, normals: Array, lens: Array, facing: Array) -> None:
    """Turns x and y into pixels, and says how squarely each place faces the camera."""
    focal_px, left, top = lens[0], lens[1] + _HALF, lens[2] + _HALF
    for at in range(len(facing)):
        inverse = _ONE / places[Z, at]
        x, y = places[X, at] * inverse, places[Y, at] * inverse
        facing[at] = max(-(normals[X, at] * x + normals[Y, at] * y + normals[Z, at]), _ZERO)
        places[X, at], places[Y, at] = focal_px * x + left, focal_px * y + top


@kernel
def _read(depth_mm: Array, pixels: Array, read_mm: Array) -> None:
    height, width = np.float32(depth_mm.shape[0]), np.float32(depth_mm.shape[1])
    for at in range(len(read_mm)):
        column, row = pixels[X, at], pixels[Y, at]
        inside = 0 <= row < height and 0 <= column < width
        read_mm[at] = depth_mm[np.uint32(row), np.uint32(column)] if inside else _ZERO
