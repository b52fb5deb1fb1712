"""The one path from samples to a verdict."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from edged.recognition.gallery import Gallery
from edged.recognition.settings import RecognitionSettings
from edged.records.errors import Unusable
from edged.records.reason import Absence, Reason
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.records.verdict import Verdict
from edged.traits.trace import NO_TRACE, Trace
from edged.vision.arrays import Array


def recognise(
    gallery: Gallery,
    samples: Sequence[Sample],
    settings: RecognitionSettings,
    claim: str | None = None,
    trace: Trace = NO_TRACE,
) -> Verdict:
    """One visit, with at most one sample a trait. A claim makes it a gallery of one."""
    by_trait = {sample.trait: sample for sample in samples}
    missing = dict.fromkeys(by_trait, Absence.NOT_ENROLLED)
    problems: dict[Trait, str] = {}
    probes = []
    for index in gallery.indexes.values():
        method = index.chosen.method
        if set(method.traits) <= by_trait.keys() and (claim is None or claim in index.entries):
            try:
                template = method.combine([method.extract(by_trait, trace)])
            except Unusable as problem:
                missing |= dict.fromkeys(method.traits, Absence.UNUSABLE)
                problems |= dict.fromkeys(method.traits, str(problem))
                continue
            probes.append((index, index.model.project(template)))
    if not probes:
        reason = Reason.UNUSABLE_SAMPLE if problems else Reason.INSUFFICIENT_EVIDENCE
        return Verdict(reason, settings.threshold, missing=missing, problems=problems)

    shortlists = (person for index, probe in probes for person in index.shortlist(probe))
    people = [claim] if claim else list(dict.fromkeys(shortlists))
    size = 1 if claim else max(len(index.entries) for index, _ in probes)
    evidence: dict[Trait, list[Array]] = {}
    for index, probe in probes:
        known = np.array([person in index.entries for person in people])
        entries = [index.entries[person] for person in people if person in index.entries]
        deviates = np.zeros(len(people))
        deviates[known] = index.calibration.deviates(index.model.compare(probe, entries))
        evidence.setdefault(index.chosen.method.traits[0], []).append(deviates)
    traits: Mapping[Trait, Array] = {t: np.mean(each, axis=0) for t, each in evidence.items()}
    fused = np.sum(list(traits.values()), axis=0) / np.sqrt(len(traits))
    best = int(np.argmax(fused))

    def score(deviate: float) -> float:
        return max(0.0, float(-special.log_ndtr(-deviate) / np.log(10) - np.log10(size)))

    matched = score(fused[best]) >= settings.threshold
    return Verdict(
        Reason.MATCH if matched else Reason.NO_MATCH,
        settings.threshold,
        people[best] if matched else None,
        score(fused[best]),
        {trait: score(deviates[best]) for trait, deviates in traits.items()},
        {trait: why for trait, why in missing.items() if trait not in traits},
        problems,
        ranking=dict(zip(people, fused.tolist(), strict=True)),
    )
