"""Rebuilds features from the kept samples, after an upgrade or a change of method.

A hub also keeps features that it can no longer make, for as long as any gate runs their method.
"""

from collections.abc import Collection, Mapping

from edged.enrollment.features import extract_features
from edged.enrollment.packing import pack_features, unpack_sample
from edged.recognition.gallery import PersonFeatures
from edged.records.change import ByStamp, Change
from edged.records.progress import Progress
from edged.records.stamp import traits_of
from edged.records.trait import Trait
from edged.store.database import Database
from edged.store.gates import Gates
from edged.store.roster import Roster
from edged.traits.catalog import Catalog

BATCH = 200  # people in one change, which holds the store while it is written


def rebuild_stale_features(
    catalog: Catalog, database: Database, roster: Roster, progress: Progress
) -> None:
    held, in_use = roster.all_digests(), Gates(database).stamps_in_use()
    stale = {}
    for person, counts in roster.sample_counts().items():
        own, has = _stamps(catalog, counts), held.get(person, {})
        if own | (has.keys() & in_use) != has.keys():
            stale[person] = own
    people = list(stale)
    for start in range(0, len(people), BATCH):
        rebuilt, kept = {}, {}
        for done, person in enumerate(people[start : start + BATCH], start):
            progress("Rebuilding templates", done, len(people))
            has, wanted = held.get(person, {}), stale[person] | in_use
            kept[person] = {stamp: digest for stamp, digest in has.items() if stamp in wanted}
            if not stale[person] <= has.keys():
                samples = [unpack_sample(*each) for each in roster.samples(person)]
                # A method that could use none of the samples leaves an empty list, not a gap.
                empty: PersonFeatures = dict.fromkeys(stale[person], ())
                rebuilt[person] = packed_by_stamp(
                    {**empty, **extract_features(catalog, samples)[0]}
                )
        with database.transaction():
            # Whoever was erased or enrolled again meanwhile is left alone.
            same = [
                id_
                for id_ in kept
                if roster.person(id_) and roster.digests(id_) == held.get(id_, {})
            ]
            features = {id_: rebuilt[id_] for id_ in same if id_ in rebuilt}
            stored = {id_: kept[id_] for id_ in same}
            roster.apply(Change(roster.version + 1, "rebuilt", (), features, stored))


def kept_for_gates(
    database: Database, roster: Roster, dropped: Mapping[str, Collection[str]]
) -> dict[str, ByStamp]:
    """The features to carry over an enrolment, given the traits whose samples it drops."""
    in_use = Gates(database).stamps_in_use()
    return {
        person: {
            stamp: digest
            for stamp, digest in roster.digests(person).items()
            if stamp in in_use and traits_of(stamp).isdisjoint(traits)
        }
        for person, traits in dropped.items()
    }


def packed_by_stamp(features: PersonFeatures) -> dict[str, bytes]:
    return {stamp: pack_features(each) for stamp, each in features.items()}


def _stamps(catalog: Catalog, traits: Collection[Trait]) -> set[str]:
    return {chosen.stamp for chosen in catalog.methods(traits)}
