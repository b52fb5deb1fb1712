"""The costly half of an enrolment. It only reads, so it can run outside the daemon."""

import dataclasses
from typing import NotRequired, TypedDict

from edged.enrollment.objections import Candidate, disagreement
from edged.gallery.packing import pack_sample, unpack_features, unpack_sample
from edged.gallery.rebuild import packed_by_stamp
from edged.gallery.stored_features import stored_features
from edged.recognition.features import extract_features
from edged.records.change import ByStamp
from edged.records.errors import Unusable
from edged.records.packing import unpack_recording
from edged.records.sample import Sample, medium_of
from edged.records.trait import Trait
from edged.site.site import Site
from edged.store.roster import StoredSample
from edged.store.seen_samples import content_of


class OfferedSample(TypedDict):
    trait: str
    source: str  # what to call it in a message
    recording: bytes


class Prepared(TypedDict):
    basis: ByStamp  # the digests of the person's features when it was made
    samples: list[tuple[str, bytes]]  # all that they will have, the new ones last
    new_traits: list[str]  # of each new sample
    features: ByStamp  # packed
    uncropped: list[bytes]  # the content of each offered sample of which only a part is kept
    disagreement: NotRequired[str | None]  # between their own samples, if that has been judged


def prepare_ahead(site: Site, id_: str, samples: list[OfferedSample], replace: bool) -> Prepared:
    """All that can be done for one person without the gallery. Raises Unusable."""
    made = prepare(site, id_, samples, replace)
    stored = stored_features(site.roster, {id_: made["basis"]})[id_]
    candidate = dataclasses.replace(candidate_of(made), stored=stored, starts_anew=replace)
    made["disagreement"] = disagreement(site.gallery_cache.catalog, {id_: candidate})
    return made


def prepare(site: Site, id_: str, samples: list[OfferedSample], replace: bool) -> Prepared:
    """Raises Unusable."""
    catalog, basis = site.gallery_cache.catalog, site.roster.digests(id_)
    offered_traits = {offered["trait"] for offered in samples}
    earlier = [
        stored
        for stored in site.roster.samples(id_)
        if not (replace and stored[0] in offered_traits)
    ]
    sources: dict[StoredSample, str] = {}
    uncropped = []
    for offered in samples:
        sample = Sample(Trait(offered["trait"]), unpack_recording(offered["recording"]))
        try:
            stored = pack_sample(crop := catalog.crop(sample))
        except Unusable as problem:
            raise Unusable(f"{offered['source']}: {problem}") from None
        if crop.recording.frames.shape != sample.recording.frames.shape:
            uncropped.append(content_of(sample.recording, medium_of(sample.trait)))
        # The same sample twice would make a person look more constant than they are.
        if stored not in earlier:
            sources.setdefault(stored, offered["source"])
    kept = [*earlier, *sources]
    if not kept:
        raise Unusable(f"{id_} has no samples")
    features, refusals = extract_features(
        catalog, [unpack_sample(*each) for each in kept], len(earlier)
    )
    for at, source in enumerate(sources.values(), start=len(earlier)):
        if at in refusals:
            raise Unusable(f"{source}: {refusals[at]}")
    return Prepared(
        basis=basis,
        samples=[(str(trait), packed) for trait, packed in kept],
        new_traits=[str(trait) for trait, _ in sources],
        features=packed_by_stamp(features),
        uncropped=uncropped,
    )


def candidate_of(made: Prepared) -> Candidate:
    features = {stamp: unpack_features(packed) for stamp, packed in made["features"].items()}
    return Candidate(features, {*map(Trait, made["new_traits"])})
