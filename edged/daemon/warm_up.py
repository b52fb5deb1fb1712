"""Runs each method once before the gate opens, so that no visitor waits for the compiler."""

from collections.abc import Collection
from contextlib import suppress

from edged.enrollment.features import extract_features
from edged.recognition.codes import Codes
from edged.recognition.gallery import Gallery
from edged.recognition.recognise import recognise
from edged.recognition.settings import RecognitionSettings
from edged.records.errors import StoreFailed
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson


def warm_up(catalog: Catalog, traits: Collection[Trait], gallery: Gallery | None = None) -> None:
    person = SimulatedPerson.from_seed(0)
    samples = [Sample(trait, capture(trait, person, 0)) for trait in traits]
    if gallery:
        with suppress(StoreFailed):  # a damaged generation is fitted again once the gate runs
            recognise(gallery, samples, RecognitionSettings())
    features, _ = extract_features(catalog, samples)
    for chosen in catalog.methods(traits):
        if chosen.stamp in features:
            template = chosen.method.combine(features[chosen.stamp])
            model = chosen.method.fit([template])
            entry = model.project(template)
            code = model.code(entry)
            Codes.empty(code).of("ab", [code, code]).nearest(code, 1)
            model.compare(entry, [entry])
