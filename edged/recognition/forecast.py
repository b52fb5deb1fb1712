"""Forecasts what share of residents a gate will admit, from the site's own enrolments."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

from edged.recognition.calibration.trials import shuffled
from edged.recognition.fitting import MOST_FITTED
from edged.recognition.gallery import Enrolled, Gallery
from edged.recognition.probe import Probe
from edged.recognition.recognise import decide
from edged.recognition.settings import RecognitionSettings
from edged.records.trait import Trait
from edged.traits.catalog import ConfiguredMethod

_MOST_VISITS = 100
_MOST_TURNS = 3  # each needs a fit of its own
_LEAST_VISITS = 5


@dataclass(frozen=True)
class Forecast:
    """Counts the trial visits that one set of sensors admitted.

    It is optimistic where samples were taken minutes apart, and pessimistic by the sample left
    out.
    """

    sensors: tuple[str, ...]
    admitted: int
    visits: int
    unknown_because: str = ""

    @property
    def share(self) -> float | None:
        return None if self.unknown_because else self.admitted / self.visits


def forecast(
    methods: Sequence[ConfiguredMethod],
    enrolled: Enrolled,
    sensors: Mapping[str, Trait],
    settings: RecognitionSettings,
) -> list[Forecast]:
    """Returns a forecast for every subset of the sensors, smallest first.

    Residents visit with one sample of each trait, which is left out of the gallery that judges
    them. A resident who never enrolled a trait simply shows that sensor nothing.
    """
    subsets = [each for n in range(len(sensors)) for each in combinations(sensors, n + 1)]
    methods = [each for each in methods if set(each.method.traits) <= set(sensors.values())]
    order = shuffled(enrolled)
    # People beyond those fitted only raise the threshold, as further looks do.
    looks = max(len(order) / MOST_FITTED, 1)
    enrolled = {person: enrolled[person] for person in order[:MOST_FITTED]}
    admissions: dict[tuple[str, ...], list[bool]] = {subset: [] for subset in subsets}
    for turn in range(min(-(-_MOST_VISITS // max(len(order), 1)), _MOST_TURNS)):
        kept, left_out = _split(enrolled, turn)
        if not left_out:
            break
        gallery = Gallery.fit(methods, kept)
        for person, features in left_out.items():
            probes = [
                Probe(gallery.indexes[stamp], sample, _showing(sensors, gallery, stamp))
                for stamp, (sample,) in features.items()
                if stamp in gallery.indexes
            ]
            for subset in subsets:
                traits = {sensors[name] for name in subset}
                stamps = [each.stamp for each in methods if set(each.method.traits) <= traits]
                if all(stamp in features for stamp in stamps if enrolled[person].get(stamp)):
                    shown = [probe for probe in probes if probe.index.configured.stamp in stamps]
                    verdict = shown and decide(gallery, shown, settings, looks=looks)
                    admissions[subset].append(bool(verdict and verdict.person == person))
    return [_summed(subset, each) for subset, each in admissions.items()]


def _split(enrolled: Enrolled, turn: int) -> tuple[Enrolled, Enrolled]:
    """Returns the features that stay enrolled, and those that are left out to visit with."""
    spare = (
        (person, {s: [each[turn]] for s, each in features.items() if len(each) > max(turn, 1)})
        for person, features in enrolled.items()
    )
    left_out = dict(islice(((person, each) for person, each in spare if each), _MOST_VISITS))
    kept = {
        person: {
            stamp: [*each[:turn], *each[turn + 1 :]] if stamp in left_out.get(person, ()) else each
            for stamp, each in features.items()
        }
        for person, features in enrolled.items()
    }
    return kept, left_out


def _showing(sensors: Mapping[str, Trait], gallery: Gallery, stamp: str) -> frozenset[str]:
    traits: Collection[Trait] = gallery.indexes[stamp].configured.method.traits
    return frozenset(name for name, trait in sensors.items() if trait in traits)


def _summed(sensors: tuple[str, ...], admissions: Sequence[bool]) -> Forecast:
    why = "too few people are enrolled with two or more samples for each of these sensors"
    visits = len(admissions)
    return Forecast(sensors, sum(admissions), visits, why if visits < _LEAST_VISITS else "")
