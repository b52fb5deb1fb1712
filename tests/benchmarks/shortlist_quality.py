"""How often the shortlist holds the exhaustive search's best match, under `default` methods.

python -m tests.benchmarks.shortlist_quality TRAIT PEOPLE VISITS     simulated, one sample each
python -m tests.benchmarks.shortlist_quality TRAIT PROTOCOL.csv      its residents' visits
"""

import sys
import time
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from edged.recognition.evidence import Probe
from edged.recognition.fitting import MOST_FITTED
from edged.recognition.index import SHORTLIST, Index
from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from edged.traits.trace import NO_TRACE
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson
from tests.benchmarks.recorded import recorded


def usable(method, trait, people, visit):
    found = {}
    for seed in range(people):
        sample = Sample(trait, capture(trait, SimulatedPerson.from_seed(seed), visit))
        with suppress(Unusable):
            found[str(seed)] = [method.extract({trait: sample}, NO_TRACE)]
    return found


def enrolled_and_visits(chosen, trait, source):
    if len(source) == 2:
        people, visits = (usable(chosen.method, trait, int(n), at) for at, n in enumerate(source))
        return people, [each for [each] in visits.values()]
    real, stamp = recorded(Path(*source), [chosen]), chosen.stamp
    people = {person: each[stamp] for person, each in real.enrolled.items()}
    return people, [each[stamp] for person, each in real.visits if each and person in people]


def measure(trait, source):
    [chosen] = Catalog({}).methods([trait])
    method = chosen.method
    enrolled, visits = enrolled_and_visits(chosen, trait, source)
    model = method.fit([method.combine(each) for each in list(enrolled.values())[:MOST_FITTED]])
    index = Index(chosen, model, None).changed(enrolled)
    probes = [Probe(index, each) for each in visits]
    started_s = time.process_time()
    best = [index.people[np.argmax(probe.scores(index.people))] for probe in probes]
    each_ms = 1e3 * (time.process_time() - started_s) / len(probes) / len(enrolled)
    held = {
        count: sum(b in index.shortlist(p.entry, count) for b, p in zip(best, probes, strict=True))
        for count in (1, SHORTLIST // 16, SHORTLIST // 4, SHORTLIST)
    }
    print(
        f"{trait}: {len(enrolled)} people, {len(probes)} visits, {each_ms:.3f} ms a comparison;"
        f" held, by length of shortlist: {held}",
        flush=True,
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    threadpool_limits(1)
    measure(Trait(sys.argv[1]), sys.argv[2:])
