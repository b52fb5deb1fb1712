"""Makes a probe of each sample under each method that the gallery holds."""

from collections.abc import Iterator, Sequence

from edged.recognition.cores import side_by_side
from edged.recognition.evidence import Probe
from edged.recognition.gallery import Gallery
from edged.recognition.index import Index
from edged.records.errors import Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.trace import Trace


def extract_probes(
    gallery: Gallery, samples: Sequence[Sample], claim: str | None, trace: Trace
) -> tuple[list[Probe], dict[Trait, str]]:
    """The probes, and why any sample was unusable."""
    indexes = [i for i in gallery.indexes.values() if claim is None or claim in i.people]
    visit = [(index, taken) for index in indexes for taken in _offered(index, samples)]

    def extracted(job: tuple[Index, Sequence[Sample]]) -> Probe | str:
        index, taken = job
        try:
            features = index.chosen.method.extract({each.trait: each for each in taken}, trace)
        except Unusable as problem:
            return str(problem)
        sensors = frozenset(each.sensor for each in taken if each.sensor)
        return Probe(index, features, sensors, taken)

    # Pictures must come in order, and the methods of one trait may share their first steps.
    is_serial = trace.wanted or len({index.chosen.method.traits for index, _ in visit}) < 2
    results = [*map(extracted, visit)] if is_serial else side_by_side(extracted, visit)
    problems = {
        trait: result
        for (index, _), result in zip(visit, results, strict=True)
        if isinstance(result, str)
        for trait in index.chosen.method.traits
    }
    return [each for each in results if isinstance(each, Probe)], problems


def _offered(index: Index, samples: Sequence[Sample]) -> Iterator[Sequence[Sample]]:
    """A sample of each of the method's traits, as often as there is one."""
    traits = index.chosen.method.traits
    return zip(*([each for each in samples if each.trait is t] for t in traits), strict=False)
