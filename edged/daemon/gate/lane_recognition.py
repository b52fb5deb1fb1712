"""Gives the lane its recognition. A method that fails costs one decision, and never the gate."""

import logging
from collections.abc import Sequence

from edged.lane.lane import Recognition
from edged.lane.quality import AssessedSample, assess_quality
from edged.lane.sighting import Offer
from edged.liveness.replays import ReplayDetector
from edged.recognition.recognise import recognise_with_probes
from edged.records.errors import OUT_OF_MEMORY, Unusable, is_out_of_memory
from edged.records.reason import Reason
from edged.records.sample import Sample
from edged.records.verdict import Verdict
from edged.site.site import Site

log = logging.getLogger(__name__)


def guarded_recognition(site: Site, replays: ReplayDetector) -> Recognition:
    config = site.config
    threshold = config.recognition.threshold

    def assessed(sensor: str, offer: Offer) -> AssessedSample:
        try:
            return assess_quality(site.gallery_cache.catalog, config.lane, sensor, offer)
        except Unusable:
            raise
        except Exception:
            log.exception("extraction failed")
            raise Unusable("the method failed on it; see the daemon's log") from None

    def recognised(samples: Sequence[Sample], claim: str | None, looks: int) -> Verdict:
        try:
            gallery = site.gallery_cache.gallery()
            with site.gallery_cache.deciding:
                verdict, probes = recognise_with_probes(
                    gallery, samples, config.recognition, claim, looks=looks
                )
                return replays.judged(verdict, probes)
        except Exception as error:
            if is_out_of_memory(error):
                problems = {each.trait: OUT_OF_MEMORY for each in samples}
                return Verdict(Reason.UNUSABLE_SAMPLE, threshold, problems=problems)
            log.exception("recognition failed")
            return Verdict(Reason.INTERNAL_ERROR, threshold)

    return Recognition(assessed, recognised, threshold)
