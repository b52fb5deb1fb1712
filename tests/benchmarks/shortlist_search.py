"""The 64 nearest of 100,000 codes: an index's shortlist beside faiss's IndexFlatIP, on one core.

python tests/benchmarks/shortlist_search.py        needs faiss-cpu
"""

import time
import timeit

import faiss
import numpy as np
from threadpoolctl import threadpool_limits

from edged.recognition.codes import Codes
from edged.recognition.index import SHORTLIST
from edged.vision.arrays import unit_length

CODES, PROBES = 100_000, 50


def least_ms(search, probes):
    def work():
        return [search(probe) for probe in probes]

    return 1e3 * min(timeit.repeat(work, timer=time.process_time, repeat=5, number=1)) / len(probes)


def measure(dimensions):
    """At unit length, the nearest codes are those with the greatest product."""
    drawn = np.random.default_rng(0).normal(size=(CODES + PROBES, dimensions))
    codes, probes = np.split(unit_length(drawn.astype(np.float32)), [CODES])
    held = Codes.empty(codes.mean(axis=0)).of(range(CODES), codes)
    flat = faiss.IndexFlatIP(dimensions)
    flat.add(codes)

    def peer(probe):
        return flat.search(probe[np.newaxis], SHORTLIST)[1][0]

    def shortlist(probe):
        return held.nearest(probe, SHORTLIST)

    shared = np.mean([np.isin(peer(probe), shortlist(probe)) for probe in probes])
    theirs, ours = least_ms(peer, probes), least_ms(shortlist, probes)
    print(
        f"{dimensions:3} dimensions: faiss {theirs:.2f} ms, edged {ours:.2f} ms"
        f" ({theirs / ours:.1f}×); {shared:.2%} of the people are the same"
    )


if __name__ == "__main__":
    threadpool_limits(1)
    for each in (64, 128):
        measure(each)
