"""The line about which a pattern best matches its mirror image."""

import cv2
import numpy as np

from edged.vision.arrays import Array

_DOUBT = 0.25  # how much better a line at the end of either range must match
_FINER = 5  # the search grid is interpolated this many times


def mirror_line(detail: Array, places: Array, tilts: Array, reach: int) -> tuple[float, float]:
    """Its tilt, and how many columns of `places` it lies right of their middle, up to `reach`.

    `places` is the upright grid to compare on, as x + iy from the middle of `detail`.
    """
    middle = complex(detail.shape[1] - 1, detail.shape[0] - 1) / 2
    leaning = (places * np.exp(1j * tilts)[:, np.newaxis, np.newaxis] + middle).astype(np.complex64)
    stacked = leaning.reshape(-1, places.shape[1])
    upright = cv2.remap(detail, stacked.real, stacked.imag, cv2.INTER_LINEAR).reshape(leaning.shape)
    # Entry (i, j) pairs column i with column j, so each anti-diagonal is one mirror line.
    pairs = (upright.transpose(0, 2, 1) @ upright)[:, :, ::-1]
    halves = range(-2 * reach, 2 * reach + 1)
    # A line to one side pairs fewer columns.
    matches = np.stack(
        [pairs.trace(-half, 1, 2) / (places.shape[1] - abs(half)) for half in halves], axis=1
    )
    extremes = np.add.outer(*(np.linspace(-1, 1, count) ** 2 for count in matches.shape))
    matches *= 1 - _DOUBT * extremes
    fine = cv2.resize(matches, None, fx=_FINER, fy=_FINER, interpolation=cv2.INTER_CUBIC)
    tilt, half = (np.array(np.unravel_index(fine.argmax(), fine.shape)) - _FINER // 2) / _FINER
    return float(np.interp(tilt, np.arange(len(tilts)), tilts)), float(half / 2 - reach)
