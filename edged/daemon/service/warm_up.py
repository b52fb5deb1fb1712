"""Runs each method once before the gate opens, so that no visitor waits for the compiler."""

import sys
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from edged.recognition.codes import Codes
from edged.recognition.gallery import Gallery
from edged.recognition.recognise import recognise
from edged.recognition.settings import RecognitionSettings
from edged.records.errors import StoreFailed, Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from edged.traits.trace import NO_TRACE
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson


def warm_up(catalog: Catalog, traits: Collection[Trait], gallery: Gallery | None = None) -> None:
    person = SimulatedPerson.from_seed(0)
    samples = {trait: Sample(trait, capture(trait, person, 0)) for trait in traits}
    for configured in catalog.methods(traits):
        method = configured.method
        with suppress(Unusable):
            template = method.combine([method.extract(samples, NO_TRACE)])
            model = method.fit([template])
            entry = model.project(template)
            model.compare(entry, [entry])
            model.code(entry)
    codes = np.eye(2, dtype=np.float32)
    Codes.empty(codes[0]).of("ab", [*codes]).nearest(codes[0], 1)
    if gallery:
        with suppress(StoreFailed):  # A damaged gallery is fitted again once the gate runs.
            recognise(gallery, [*samples.values()], RecognitionSettings())


if __name__ == "__main__":
    warm_up(Catalog({}), [*map(Trait, sys.argv[1:])])
