"""Retina identification beside OpenCV's SIFT with RANSAC, on one core.

    python tests/benchmarks/retina.py [FOLDER]

FOLDER holds a folder an eye, with two photographs in each; without it the eyes are simulated.
Mirror images fill the gallery up to 144 eyes. Times run from the decoded image to the scores.
"""

import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from edged.evaluation.samples import read_sample
from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.retina import SPEC
from edged.traits.retina.vessel_points import RetinaSettings, Similarity
from edged.traits.trace import NO_TRACE
from sensors.recording import Recording
from sensors.simulated.person import SimulatedPerson
from sensors.simulated.retina import capture


def confidence_band(genuine: Iterable[float], impostors: Iterable[float]) -> float:
    """Returns the width of the range of thresholds that make no error; negative if none."""
    return min(genuine) - max(impostors)


EYES = 144
PROBES = 12


class Edged:
    def __init__(self, method):
        self.method = method

    def describe(self, image):
        sample = Sample(Trait.RETINA, Recording(image[np.newaxis]))
        return self.method.combine([self.method.extract({Trait.RETINA: sample}, NO_TRACE)])

    def compare(self, probe, gallery):
        return self.method.restore({}).compare(probe, gallery)


class Sift:
    """On the equalised green channel, 512 px wide; the score is the number of inliers."""

    def describe(self, image):
        zoom = 512 / image.shape[1]
        green = cv2.resize(
            np.atleast_3d(image)[..., image.ndim - 2], None, None, zoom, zoom, cv2.INTER_AREA
        )
        equalised = cv2.createCLAHE(4, (8, 8)).apply(green)
        points, descriptors = cv2.SIFT_create(1000, 3, 0.02).detectAndCompute(equalised, None)
        return cv2.KeyPoint_convert(points), descriptors

    def compare(self, probe, gallery):
        return np.array([self._inliers(probe, enrolled) for enrolled in gallery])

    def _inliers(self, probe, enrolled):
        nearest = cv2.BFMatcher().knnMatch(probe[1], enrolled[1], 2)
        pairs = [(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.8 * b.distance]
        if len(pairs) < 3:
            return 0
        ours, theirs = np.array(pairs).T
        return cv2.estimateAffinePartial2D(probe[0][ours], enrolled[0][theirs])[1].sum()


def photographs():
    if len(sys.argv) < 2:
        people = map(SimulatedPerson.from_seed, range(EYES))
        return [[capture(person, visit).frames[0] for visit in (0, 1)] for person in people]
    files = [sorted(eye.iterdir())[:2] for eye in sorted(Path(sys.argv[1]).glob("*/"))]
    eyes = [[read_sample(Trait.RETINA, path).image for path in pair] for pair in files]
    return (eyes + [[image[::-1].copy() for image in pair] for pair in eyes])[:EYES]


def timed(system, probe, gallery):
    start = time.process_time()
    scores = system.compare(system.describe(probe), gallery)
    return 1000 * (time.process_time() - start), scores.argmax()


def report_speed(name, system, eyes):
    gallery = [system.describe(enrolled) for enrolled, _ in eyes]
    probes = [probe for _, probe in eyes[:PROBES]]
    times_ms, best = np.array([timed(system, probe, gallery) for probe in probes]).T
    verify_ms = np.median([timed(system, p, [gallery[at]])[0] for at, p in enumerate(probes)])
    print(
        f"{name}: {np.median(times_ms):.0f} ms among {len(gallery)} eyes, {verify_ms:.0f} ms for"
        f" one; {(best == np.arange(len(probes))).sum()} of {len(probes)} ranked first"
    )
    return np.median(times_ms)


def report_band(kind, eyes):
    system = Edged(SPEC.methods(RetinaSettings(similarity=kind))[1])
    usable = []
    for pair in eyes:
        try:
            usable.append([system.describe(image) for image in pair])
        except Unusable:
            continue
    gallery = [enrolled for enrolled, _ in usable]
    scores = np.array([system.compare(probe, gallery) for _, probe in usable])
    same = np.eye(len(usable), dtype=bool)
    band = confidence_band(scores[same], scores[~same])
    print(f"vessel-points, {kind}: confidence band {band:.2f} over {len(usable)} eyes")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    threadpool_limits(1)
    eyes = photographs()
    ours_ms = report_speed("edged", Edged(SPEC.methods(RetinaSettings())[0]), eyes)
    print(f"ratio: {report_speed('SIFT with RANSAC', Sift(), eyes) / ours_ms:.1f}")
    for kind in get_args(Similarity):
        report_band(kind, eyes[:PROBES])
