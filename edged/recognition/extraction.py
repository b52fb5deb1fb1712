"""Makes a probe of each sample under each method that the gallery holds."""

from collections.abc import Sequence

from edged.recognition.evidence import Probe
from edged.recognition.gallery import Gallery
from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.trace import Trace


def extract_probes(
    gallery: Gallery, samples: Sequence[Sample], claim: str | None, trace: Trace
) -> tuple[list[Probe], dict[Trait, str]]:
    """The probes, and why any sample was unusable."""
    probes = []
    problems: dict[Trait, str] = {}
    for index in gallery.indexes.values():
        if claim is not None and claim not in index.entries:
            continue
        method = index.chosen.method
        offered = ([each for each in samples if each.trait is trait] for trait in method.traits)
        for taken in zip(*offered, strict=False):
            try:
                features = method.extract({sample.trait: sample for sample in taken}, trace)
            except Unusable as problem:
                problems |= dict.fromkeys(method.traits, str(problem))
            else:
                sensors = frozenset(sample.sensor for sample in taken if sample.sensor)
                probes.append(Probe(index, features, sensors))
    return probes, problems
