"""Finds one person under two ids: revoking one of them would leave the door open to the other."""

import hashlib
from collections.abc import Sequence

import numpy as np

from edged.recognition.evidence import Probe
from edged.recognition.fusion import Fusion, score_of
from edged.recognition.gallery import Enrolled, Gallery, PersonFeatures
from edged.recognition.search import finalists, reachable
from edged.traits.catalog import Chosen

_DOUBLE_SCORE = 3.0  # an honest batch of any size is stopped once in 10 to this power, at most
_MOST_SAMPLES = 3  # the newest, under each method
_SHORTLIST = 16


def first_double(methods: Sequence[Chosen], gallery: Gallery, batch: Enrolled) -> str | None:
    if pair := _first_alike(gallery, batch, len(batch)):
        return f"{pair[0]} looks like {pair[1]}, who is already enrolled"
    if len(batch) > 1:
        if pair := _first_copy(batch):
            return f"{pair[0]} and {pair[1]} were given the same sample"
        # Every pair is met twice, but it is one pair.
        if pair := _first_alike(Gallery.fit(methods, batch), batch, len(batch) / 2):
            return f"{pair[0]} and {pair[1]} look like one person"
    return None


def _first_copy(batch: Enrolled) -> tuple[str, str] | None:
    """Needs no calibration, so it holds for any method and any number of people."""
    owners: dict[bytes, str] = {}
    for person in sorted(batch):
        for sample in (sample for samples in batch[person].values() for sample in samples):
            digest = hashlib.sha256(b"".join(each.tobytes() for each in sample.arrays.values()))
            if (owner := owners.setdefault(digest.digest(), person)) != person:
                return owner, person
    return None


def _first_alike(gallery: Gallery, batch: Enrolled, tries: float) -> tuple[str, str] | None:
    for person in sorted(batch):
        if other := _taken_for(gallery, person, batch[person], tries):
            return person, other
    return None


def _taken_for(gallery: Gallery, person: str, features: PersonFeatures, tries: float) -> str | None:
    """The samples are judged together, as one visit."""
    probes = [
        Probe(index, sample)
        for stamp, samples in features.items()
        if (index := gallery.indexes.get(stamp)) and index.calibration.is_trusted
        for sample in samples[-_MOST_SAMPLES:]
    ]
    others = [each for each in finalists(probes, _SHORTLIST) if each != person]
    if not others:
        return None
    deviates = np.column_stack([probe.deviates(others) for probe in probes])
    fused = Fusion.of(probes, gallery.correlations).fused(deviates)
    is_double = score_of(fused.max(), tries * reachable(gallery, probes)) >= _DOUBLE_SCORE
    return others[fused.argmax()] if is_double else None
