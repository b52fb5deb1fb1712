"""Draws the steps of the skeleton methods."""

import numpy as np

from edged.traits.skeleton.bones import PARENTS
from edged.vision.arrays import Array
from edged.vision.drawing import BLUE, with_lines, with_points
from sensors.joints import Joint

_FIGURES = 8
_CELL_PX = np.array([120, 240])
_PX_PER_M = 100
_PLOT_PX = np.array([960, 200])


def stick_figures(joints: Array) -> Array:
    """Draws frames spread over the sample: above as the sensor saw them, below from its side."""
    chosen = joints[np.linspace(0, len(joints) - 1, _FIGURES).astype(int)]
    centred = (chosen - chosen[:, [Joint.HIP_CENTRE]]) * [1, -1, 1] * _PX_PER_M
    lines: list[Array] = []
    for column, figure in enumerate(centred):
        for row, axes in enumerate(([0, 1], [2, 1])):
            points = figure[:, axes] + _CELL_PX * [column + 0.5, row + 0.5]
            lines.extend(np.stack([points, points[PARENTS]], axis=1))
    return with_lines(np.zeros((2 * _CELL_PX[1], _FIGURES * _CELL_PX[0], 3)), lines)


def marked_curve(times_s: Array, metres: Array, marks: Array) -> Array:
    """Plots a length of up to a metre against time, with the frames `marks` circled."""
    across = (times_s - times_s[0]) / (times_s[-1] - times_s[0])
    points = np.column_stack([across, 1 - metres]) * _PLOT_PX
    return with_points(with_lines(np.zeros((*_PLOT_PX[::-1], 3)), [points], BLUE), points[marks])
