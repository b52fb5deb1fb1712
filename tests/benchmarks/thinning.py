"""Thinning beside scikit-image's, which gives the same skeleton."""

import time
import timeit

import cv2
import numpy as np
from skimage import morphology

from edged.vision.thinning import thin

if __name__ == "__main__":
    mask = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(512, 512)), (0, 0), 2) > 0
    for name, run in (("edged", thin), ("scikit-image", morphology.thin)):
        times_s = timeit.repeat(lambda run=run: run(mask), timer=time.process_time, number=1)
        print(f"{name}: {1000 * min(times_s):.1f} ms for 512×512")
