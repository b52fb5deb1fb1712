"""Rigid point-to-plane ICP of points onto a relief map. A pose is a 3×4 matrix [R | t]."""

import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel
from edged.vision.relief import beneath

# Each step is held back as if by this many points at the surface's radius, so that a patch which
# could slide freely stays where it is.
_DAMPING_POINTS = 0.02


def moved(points: Array, pose: Array) -> Array:
    placed: Array = points @ pose[:, :3].T.astype(np.float32) + pose[:, 3].astype(np.float32)
    return placed


@kernel
def align(points: Array, weights: Array, relief: Array, pose: Array, tolerances: Array) -> None:
    """Improves `pose` in place, one step a tolerance: points farther off than it count little."""
    rows = np.empty((7, len(points)), np.float32)
    system = np.empty((6, 7))
    for tolerance in tolerances:
        used, reach = 0, 1.0
        for at in range(len(points)):
            x, y, z = apply(pose, points[at, 0], points[at, 1], points[at, 2])
            height, along_x, along_y, along_z = beneath(relief, x, y, z)
            if np.isnan(height):
                continue
            steepness = along_x * along_x + along_y * along_y + along_z * along_z
            trust = np.sqrt(weights[at] * steepness) / (steepness + (height / tolerance) ** 2)
            along_x, along_y, along_z = along_x * trust, along_y * trust, along_z * trust
            rows[0, used] = y * along_z - z * along_y
            rows[1, used] = z * along_x - x * along_z
            rows[2, used] = x * along_y - y * along_x
            rows[3, used], rows[4, used], rows[5, used] = along_x, along_y, along_z
            rows[6, used] = -height * trust
            used, reach = used + 1, x * x + y * y + z * z
        for i in range(6):
            for j in range(i, 7):
                total = np.float32(0)
                for at in range(used):
                    total += rows[i, at] * rows[j, at]
                system[i, j] = total
            system[i, i] += _DAMPING_POINTS * (reach if i < 3 else 1.0)
        _solve(system)
        _advance(pose, system[:, 6])


@kernel
def apply(pose: Array, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z + pose[0, 3],
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z + pose[1, 3],
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3],
    )


@kernel
def _solve(system: Array) -> None:
    """Takes a symmetric system's upper triangle; its last column becomes the solution."""
    for i in range(6):
        for j in range(i + 1, 6):
            factor = system[i, j] / system[i, i]
            for k in range(j, 7):
                system[j, k] -= factor * system[i, k]
    for i in range(5, -1, -1):
        for j in range(i + 1, 6):
            system[i, 6] -= system[i, j] * system[j, 6]
        system[i, 6] /= system[i, i]


@kernel
def _advance(pose: Array, step: Array) -> None:
    """Turns by Cayley's formula, which is an exact rotation however large the step, and shifts."""
    a, b, c = step[0] / 2, step[1] / 2, step[2] / 2
    scale = 2 / (1 + a * a + b * b + c * c)
    for column in range(4):
        x, y, z = pose[0, column], pose[1, column], pose[2, column]
        u, v, w = b * z - c * y, c * x - a * z, a * y - b * x
        pose[0, column] = x + scale * (u + b * w - c * v)
        pose[1, column] = y + scale * (v + c * u - a * w)
        pose[2, column] = z + scale * (w + a * v - b * u)
    for axis in range(3):
        pose[axis, 3] += step[3 + axis]
