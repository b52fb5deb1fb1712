"""Solves least squares in a few unknowns, inside kernels.

At these sizes numba's calls to LAPACK and BLAS take from 3 to 14 times as long as these loops.

A system has a row an unknown and one column more, for the right-hand side. Only its upper
triangle is used.
"""

import numpy as np

from edged.vision.arrays import Array
from edged.vision.jit import kernel


@kernel
def normal_equations(rows: Array, count: int, system: Array) -> None:
    """Fills `system` from float32 rows: `count` slopes for each unknown, then the targets."""
    for unknown in range(len(system)):
        for other in range(unknown, len(rows)):
            total = np.float32(0)
            for at in range(count):
                total += rows[unknown, at] * rows[other, at]
            system[unknown, other] = total


@kernel
def solve(system: Array) -> Array:
    """Eliminates in place, and returns the solution as a view of the last column."""
    size = len(system)
    for pivot in range(size):
        for row in range(pivot + 1, size):
            factor = system[pivot, row] / system[pivot, pivot]
            for column in range(row, size + 1):
                system[row, column] -= factor * system[pivot, column]
    solution = system[:, size]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            solution[row] -= system[row, column] * solution[column]
        solution[row] /= system[row, row]
    return solution
