"""Rates an offered sample by its trait's own method, before anyone is compared with it."""

from dataclasses import dataclass

import numpy as np

from edged.lane.settings import LaneSettings
from edged.lane.sighting import Offer
from edged.recognition.probe import CachingSample, features_of
from edged.records.errors import NotLive, Unusable
from edged.records.sample import Sample
from edged.records.trait import Trait
from edged.traits.catalog import Catalog
from edged.traits.trace import NO_TRACE

_SKIN_PERCENTILE = 70  # of the middle of a face; glasses, a cold nose and a beard lie below it
_SKIN_REACH = 0.35  # head widths from the middle
_ZERO_CELSIUS_CENTIKELVIN = 27315


@dataclass(frozen=True)
class AssessedSample:
    sample: Sample
    quality: float
    advice: str


def assess_quality(
    catalog: Catalog, settings: LaneSettings, sensor: str, offer: Offer
) -> AssessedSample:
    """Returns the sample, which keeps its features, and its rating; or raises Unusable, NotLive."""
    if offer.recording is None:
        raise Unusable(offer.problem)
    sample = CachingSample(offer.trait, offer.recording, sensor, offer.is_repeat)
    features = features_of(catalog.methods([offer.trait])[0], [sample], NO_TRACE)
    if offer.trait is Trait.THERMAL_FACE and offer.is_radiometric:
        (coldest, warmest), celsius = settings.view(sensor).skin_celsius, _face_celsius(sample)
        if not coldest <= celsius <= warmest:
            raise NotLive(f"the face is {'colder' if celsius < coldest else 'warmer'} than skin")
    return AssessedSample(sample, features.quality, features.advice)


def _face_celsius(sample: Sample) -> float:
    # A trait's package loads at first use.
    from edged.traits.thermal_face.detection.face import find_face

    pose = find_face(sample, NO_TRACE).head.pose
    skin = np.percentile(sample.image[pose.square(_SKIN_REACH)], _SKIN_PERCENTILE)
    return float(skin - _ZERO_CELSIUS_CENTIKELVIN) / 100
