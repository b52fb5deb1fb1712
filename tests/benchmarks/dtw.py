"""One outline against a gallery: edged's DTW beside dtaidistance's C code, on one core.

python tests/benchmarks/dtw.py
"""

import time
import timeit

import numpy as np
from dtaidistance import dtw_ndim

from edged.traits.matchers.sequence import SequenceMatcher
from edged.vision.dtw import dtw_distances

# Entries, points, dimensions, band.
CASES = [
    (1024, 100, 2, 10),
    (512, 400, 2, 40),
    (64, 400, 2, 40),
    (64, 2800, 2, 280),
    (64, 100, 60, 10),
    (64, 400, 60, 40),
]


def least_ms(work):
    return 1e3 * min(timeit.repeat(work, timer=time.process_time, repeat=7, number=1))


def measure(count, points, dimensions, band):
    walks = np.random.default_rng(0).normal(size=(count + 1, points, dimensions)).cumsum(axis=1)
    probe, entries = walks[0], walks[1:]
    packed = entries.astype(np.float32)

    def peer():
        return [dtw_ndim.distance_fast(probe, entry, window=band) for entry in entries]

    np.testing.assert_allclose(dtw_distances(probe, packed, band), peer(), rtol=1e-4)
    theirs = least_ms(peer)
    ours = least_ms(lambda: dtw_distances(probe, packed, band))
    visitor, *people = ({"sequences": walk[np.newaxis].astype(np.float32)} for walk in walks)
    model = SequenceMatcher((band - 1) / points).fit(people[:2])
    as_called = least_ms(lambda: model.compare(visitor, people))
    print(
        f"{count:5} × {points:4} points × {dimensions:2}-D, band {band:3}: "
        f"dtaidistance {theirs:6.1f} ms, edged {ours:5.2f} ms ({theirs / ours:.0f}×), "
        f"as a method calls it {as_called:5.2f} ms ({theirs / as_called:.0f}×)"
    )


if __name__ == "__main__":
    for case in CASES:
        measure(*case)
