"""Fills a store with simulated people.

Drawing a person and extracting their features takes a tenth of a second, so only some are drawn.
The rest are random blends of those people's features: they cost the gate as much, but never visit.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from edged.demo.people import resident_id
from edged.gallery.rebuild import BATCH, packed_by_stamp
from edged.recognition.features import extract_features
from edged.recognition.gallery import PersonFeatures
from edged.records.change import Change
from edged.records.person import Person
from edged.records.progress import Progress
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.site.site import Site
from edged.traits.contract import Features
from edged.vision.arrays import Array
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson


def fill(
    site: Site, traits: Collection[Trait], people: int, drawn: int, samples: int, progress: Progress
) -> None:
    """Enrols `people` people, of whom the first `drawn` are simulated and the rest are blends."""
    originals = []
    for seed in range(drawn):
        progress("Drawing simulated people", seed, drawn)
        person = SimulatedPerson.from_seed(seed)
        taken = [Sample(t, capture(t, person, visit)) for t in traits for visit in range(samples)]
        originals.append(extract_features(site.gallery_cache.catalog, taken)[0])
    crowd = chain(originals, _blends(originals))
    for start in range(0, people, BATCH):
        progress("Storing", start, people)
        batch = enumerate(islice(crowd, min(BATCH, people - start)), start)
        packed = {resident_id(seed): packed_by_stamp(features) for seed, features in batch}
        persons = tuple(Person(id_) for id_ in packed)
        site.roster.apply(Change(site.roster.version + 1, "enrolled", persons, packed))
    # Otherwise the first decision would queue behind all those enrolments.
    site.journal.mark_published(site.journal.epoch, site.journal.head)
    site.journal.store_published(site.journal.head)


def _blends(originals: Sequence[PersonFeatures]) -> Iterator[PersonFeatures]:
    """Yields blends without end. Unit-length weights keep the spread of people and of visits."""
    counts = {stamp: len(samples) for stamp, samples in originals[0].items()}
    donors = [each for each in originals if {s: len(f) for s, f in each.items()} == counts]
    random = np.random.default_rng(0)
    while True:
        weights = random.normal(size=(BATCH, len(donors))).astype(np.float32)
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)
        blended = {
            stamp: [_mixed([each[stamp][at] for each in donors], weights) for at in range(count)]
            for stamp, count in counts.items()
        }
        for person in range(BATCH):
            yield {stamp: [each[person] for each in visits] for stamp, visits in blended.items()}


def _mixed(donors: Sequence[Features], weights: Array) -> list[Features]:
    """Returns one blend of the donors for each row of weights."""
    arrays = {}
    for name, first in donors[0].arrays.items():
        rows = min(len(each.arrays[name]) for each in donors)
        stack = np.array([each.arrays[name][:rows] for each in donors], np.float32)
        mean = stack.mean(axis=0)
        mixed = mean + np.tensordot(weights, stack - mean, 1)
        arrays[name] = mixed.clip(stack.min(axis=0), stack.max(axis=0)).astype(first.dtype)
    return [
        Features({name: each[at] for name, each in arrays.items()}, donors[0].quality)
        for at in range(len(weights))
    ]
