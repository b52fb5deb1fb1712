"""Runs the one path from samples to a verdict."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from edged.recognition.fusion import Fusion, by_min_max, less_rivals
from edged.recognition.gallery import Gallery
from edged.recognition.index import Index
from edged.recognition.judgement import Judgement
from edged.recognition.parallel import map_in_parallel
from edged.recognition.probe import Probe, features_of
from edged.recognition.search import candidates, reachable
from edged.recognition.settings import RecognitionSettings
from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.records.verdict import Absence, Reason, Verdict
from edged.traits.trace import NO_TRACE, Trace


def recognise(
    gallery: Gallery,
    samples: Sequence[Sample],
    settings: RecognitionSettings,
    claim: str | None = None,
    trace: Trace = NO_TRACE,
    looks: int = 1,
    ranks_everyone: bool = False,
) -> Verdict:
    """Returns the verdict on one visit, which may have any number of samples of each trait.

    A claim makes it a gallery of one.

    A caller that may ask again about the same visit passes, every time, the most `looks` that it
    will ever take; the stranger rate is shared out between them.
    """
    return recognise_with_probes(gallery, samples, settings, claim, trace, looks, ranks_everyone)[0]


def recognise_with_probes(
    gallery: Gallery,
    samples: Sequence[Sample],
    settings: RecognitionSettings,
    claim: str | None = None,
    trace: Trace = NO_TRACE,
    looks: int = 1,
    ranks_everyone: bool = False,
) -> tuple[Verdict, list[Probe]]:
    """Returns the verdict of `recognise`, and the probes on which it rests."""
    started_s = time.perf_counter()  # reported, and never decided on
    probes, problems = extract_probes(gallery, samples, claim, trace)
    extracted_s = time.perf_counter()
    if probes:
        verdict = decide(gallery, probes, settings, claim, trace, looks, ranks_everyone)
    else:
        reason = Reason.UNUSABLE_SAMPLE if problems else Reason.INSUFFICIENT_EVIDENCE
        verdict = Verdict(reason, settings.threshold)
    used = {trait for probe in probes for trait in probe.traits}
    verdict = replace(
        verdict,
        missing={
            sample.trait: Absence.UNUSABLE if sample.trait in problems else Absence.NOT_ENROLLED
            for sample in samples
            if sample.trait not in used
        },
        problems=problems,
        stage_ms={
            "extract": 1000 * (extracted_s - started_s),
            "match": 1000 * (time.perf_counter() - extracted_s),
        },
    )
    return verdict, probes


def decide(
    gallery: Gallery,
    probes: Sequence[Probe],
    settings: RecognitionSettings,
    claim: str | None = None,
    trace: Trace = NO_TRACE,
    looks: float = 1,
    ranks_everyone: bool = False,
) -> Verdict:
    """Returns the verdict on probes whose features have already been extracted."""
    if looks < 1:
        raise ValueError("a visit has at least one look")
    people = candidates(gallery, probes, ranks_everyone) if claim is None else [claim]
    chances = looks * (reachable(gallery, probes) if claim is None else 1)
    trusted = [probe for probe in probes if probe.index.calibration.is_trusted]
    counted = trusted or probes
    z_scores = np.column_stack(map_in_parallel(lambda probe: probe.z_scores(people), counted))
    fusion = Fusion.of(counted, gallery.correlations)
    judgement = Judgement(counted, fusion, z_scores, chances, settings.threshold)
    if settings.fusion.startswith("min-max"):
        ranking = by_min_max(probes, people, settings.fusion)
    else:
        ranking = less_rivals(judgement.fused)
    best = int(np.argmax(ranking))
    for probe in probes if trace.wanted else ():
        for entry in probe.index.entries([people[best]]).values():
            probe.index.model.explain(probe.entry, entry, trace)

    ranked = dict(zip(people, ranking.tolist(), strict=True))
    scores = {trait: 0.0 for probe in probes for trait in probe.traits}
    if not trusted:
        reason = Reason.INSUFFICIENT_EVIDENCE
        return Verdict(reason, settings.threshold, scores=scores, ranking=ranked)
    reason = judgement.reason(best)
    return Verdict(
        reason,
        settings.threshold,
        people[best] if reason is Reason.MATCH else None,
        judgement.score(best),
        scores | judgement.trait_scores(best),
        ranking=ranked,
    )


def extract_probes(
    gallery: Gallery, samples: Sequence[Sample], claim: str | None, trace: Trace
) -> tuple[list[Probe], dict[Trait, str]]:
    """Returns a probe for each sample and method, and why any trait's sample was unusable."""
    indexes = [i for i in gallery.indexes.values() if claim is None or claim in i.people]
    visit = [(index, taken) for index in indexes for taken in _offered(index, samples)]

    def extracted(job: tuple[Index, Sequence[Sample]]) -> Probe | str:
        index, taken = job
        try:
            features = features_of(index.configured, taken, trace)
        except Unusable as problem:
            return str(problem)
        sensors = frozenset(each.sensor for each in taken if each.sensor)
        return Probe(index, features, sensors, taken)

    # Pictures must come in order, and the methods of one trait may share their first steps.
    is_serial = trace.wanted or len({index.configured.method.traits for index, _ in visit}) < 2
    results = [*map(extracted, visit)] if is_serial else map_in_parallel(extracted, visit)
    problems = {
        trait: result
        for (index, _), result in zip(visit, results, strict=True)
        if isinstance(result, str)
        for trait in index.configured.method.traits
    }
    return [each for each in results if isinstance(each, Probe)], problems


def _offered(index: Index, samples: Sequence[Sample]) -> Iterator[Sequence[Sample]]:
    """Yields a sample of each of the method's traits, as often as there is one of each."""
    traits = index.configured.method.traits
    return zip(*([each for each in samples if each.trait is t] for t in traits), strict=False)
