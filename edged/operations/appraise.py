"""Says what a sample is worth before anyone is enrolled from it."""

from edged.lane.appraisal import appraise
from edged.lane.sighting import Offer
from edged.operations.capture import CapturedSample
from edged.operations.site import Site
from edged.records.spelling import parse_trait
from sensors.packing import unpack_recording


def appraise_sample(site: Site, trait: str, recording: bytes) -> CapturedSample:
    offer = Offer(parse_trait(trait), 0, unpack_recording(recording))
    worth = appraise(site.recogniser.catalog, site.config.lane, "", offer)
    return CapturedSample(
        trait=trait, quality=float(worth.quality), advice=worth.advice, recording=recording
    )
