"""Runs each method once before the gate opens, so that no visitor waits for the compiler."""

from collections.abc import Collection

from edged.enrollment.features import extract_features
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from sensors.simulated.capture import capture
from sensors.simulated.person import SimulatedPerson


def warm_up(catalog: Catalog, traits: Collection[Trait]) -> None:
    person = SimulatedPerson.from_seed(0)
    features, _ = extract_features(catalog, [Sample(t, capture(t, person, 0)) for t in traits])
    for chosen in catalog.methods(traits):
        if chosen.stamp in features:
            template = chosen.method.combine(features[chosen.stamp])
            model = chosen.method.fit([template])
            entry = model.project(template)
            model.code(entry)
            model.compare(entry, [entry])
