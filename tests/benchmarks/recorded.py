"""Caches the features of a protocol's recordings, for scripts that try many galleries on them."""

import hashlib
import inspect
import tempfile
from dataclasses import dataclass
from pathlib import Path

import edged
from edged.evaluation.protocol import read_protocol
from edged.evaluation.samples import read_sample
from edged.gallery.stored_features import pack_features, unpack_features
from edged.records.errors import Unusable
from edged.traits.catalog import spec_of
from edged.traits.trace import NO_TRACE
from tests.rig.degradations import degraded

CACHE = Path(tempfile.gettempdir(), "edged-features")


@dataclass(frozen=True)
class Recorded:
    name: str
    enrolled: dict  # person: {stamp: features of each sample}
    visits: list  # (person, {stamp: features}), without what was unusable


def recorded(path, methods, degradation=(), most_people=None):
    """Returns the features of a protocol's enrolments and visits.

    `degradation` holds pairs of a function in tests/rig/degradations.py and its strength.
    """
    protocol = read_protocol(path)
    extractors = {configured.stamp: _extractor(configured, degradation) for configured in methods}
    everyone = sorted({*protocol.enrolments, *(each.person for each in protocol.attempts)})
    kept = set(everyone[-(most_people or 0) :])

    def features(files, is_enrolment):
        found = {stamp: extract(files, is_enrolment) for stamp, extract in extractors.items()}
        return {stamp: each for stamp, each in found.items() if each}

    enrolled = {p: features(each, True) for p, each in protocol.enrolments.items() if p in kept}
    visits = [
        (attempt.person, {s: each[0] for s, each in features(attempt.files, False).items()})
        for attempt in protocol.attempts
        if attempt.person in kept
    ]
    return Recorded(path.stem, {p: each for p, each in enrolled.items() if each}, visits)


def set_of(path):
    """Returns the folder, beside that of the protocols, from which one takes its recordings."""
    first = read_protocol(path).attempts[0].files[0].path.resolve()
    return first.relative_to(path.resolve().parents[1]).parts[0]


def _extractor(configured, degradation):
    """Returns an extractor that keeps features on disk until their trait's source changes."""
    method = configured.method
    traits = Path(inspect.getfile(edged)).parent / "traits"
    code = b"".join(
        f.read_bytes() for t in method.traits for f in sorted(traits.glob(f"{t}/**/*.py"))
    )
    folder = CACHE / hashlib.sha256(code + configured.stamp.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)

    def one(files, is_enrolment):
        name = repr(([each.path.resolve() for each in files], is_enrolment))
        name += "".join(f"{change.__name__} {strength}" for change, strength in degradation)
        cached = folder / hashlib.sha256(name.encode()).hexdigest()[:24]
        if not cached.exists():
            try:
                samples = {each.trait: read_sample(each.trait, each.path) for each in files}
                samples = {t: degraded(sample, degradation) for t, sample in samples.items()}
                if is_enrolment:
                    samples = {t: spec_of(t).crop(sample) for t, sample in samples.items()}
                cached.write_bytes(pack_features([method.extract(samples, NO_TRACE)]))
            except Unusable:
                cached.write_bytes(pack_features([]))
        return unpack_features(cached.read_bytes())

    def extract(files, is_enrolment):
        by_trait = [[each for each in files if each.trait is trait] for trait in method.traits]
        return [f for taken in zip(*by_trait, strict=False) for f in one(taken, is_enrolment)]

    return extract
