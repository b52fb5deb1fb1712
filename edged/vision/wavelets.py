"""Image fusion by the stationary wavelet transform."""

import numpy as np
import pywt

from edged.vision.arrays import Array

LEVELS = 3
_WAVELET = "haar"


def fuse_images(first: Array, second: Array) -> Array:
    """The mean of the approximations with the stronger of each detail.

    The images have one shape, whose sides are multiples of 2 ** LEVELS.
    """
    coarse, *levels = pywt.swt2(np.stack([first, second]), _WAVELET, LEVELS, trim_approx=True)
    details = [
        tuple(np.where(np.abs(ours) >= np.abs(theirs), ours, theirs) for ours, theirs in level)
        for level in levels
    ]
    return np.asarray(pywt.iswt2([coarse.mean(axis=0), *details], _WAVELET), np.float32)
