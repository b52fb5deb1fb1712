"""Brings a generation into step with the stored features, or fits a new one.

It only reads the store, through connections of its own, so any process can do it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from edged.config.model import Config
from edged.enrollment.packing import unpack_features
from edged.operations.site import Site, open_database
from edged.operations.stored_features import NO_FEATURES, Overtaken, feature_reader
from edged.operations.stored_gallery import MOST_HELD, Learnt, filled, fitted_to, methods_for
from edged.recognition.cores import side_by_side
from edged.recognition.dependence import PairDeviates, measured_correlations
from edged.recognition.fitting import basis, fit_index
from edged.recognition.index import Index
from edged.recognition.trials import People, shuffled
from edged.store.generation import Generation, GenerationRecord
from edged.store.roster import Roster
from edged.traits.catalog import Catalog, Chosen
from edged.traits.contract import Arrays
from sensors.packing import pack, unpack

OUTGROWN_AT = 1.25  # times the people that a model was fitted for
_FITTED_AT_ONCE = 2  # methods; each needs memory of its own
_WRITTEN_AT_ONCE = 200  # people

CalledOff = Callable[[], bool]
Sources = Mapping[str, bytes]  # by person: the digest of their features under one method


@dataclass(frozen=True)
class Refitted:
    record: GenerationRecord
    basis: Sequence[str] | None  # None if the models were kept


def refit(
    config: Config,
    catalog: Catalog,
    saved: GenerationRecord | None,
    is_called_off: CalledOff = lambda: False,
) -> Refitted:
    """Raises Overtaken if it is called off, too."""
    with _roster(config) as roster:
        revision = roster.features_revision  # first, so that it is never newer than what follows
        methods, held = methods_for(catalog, roster), roster.all_digests()
    order, stamps = shuffled(held), {chosen.stamp for chosen in methods}
    sources = {
        stamp: {p: each for p in order if (each := held[p].get(stamp, NO_FEATURES)) != NO_FEATURES}
        for stamp in stamps
    }
    unreadable = sum(stamps.isdisjoint(each) for each in held.values())
    del held
    used = [chosen for chosen in methods if sources[chosen.stamp]]
    if saved and saved.fitted_to == fitted_to(methods) and _top_up(config, saved, used, sources):
        return Refitted(replace(saved, revision=revision, unreadable_people=unreadable), None)
    record = GenerationRecord.new(fitted_to(methods), revision, unreadable)
    _fit(config, record, used, sources, is_called_off)
    return Refitted(record, sorted({p for each in sources.values() for p in basis(each)}))


def _top_up(
    config: Config,
    record: GenerationRecord,
    methods: Sequence[Chosen],
    sources: Mapping[str, Sources],
) -> bool:
    """Whether the models could be kept."""
    with (
        closing(Generation(config.gate.state_dir, record)) as generation,
        _roster(config) as roster,
    ):
        learnt: Learnt = unpack(generation.learnt())
        if learnt["sizes"].keys() != {chosen.stamp for chosen in methods}:
            return False
        work = []
        for chosen in methods:
            now, before = sources[chosen.stamp], generation.digests(chosen.stamp)
            index = Index.restore(chosen, learnt["indexes"][chosen.stamp])
            if not _still_serves(index, learnt["sizes"][chosen.stamp], before, now):
                return False
            work.append((index, before.keys() - now.keys(), dict(now.items() - before.items())))
        for index, gone, new in work:
            generation.remove(gone, [index.chosen.stamp])
            _project(index, new, roster, generation, lambda: False)
    return True


def _still_serves(index: Index, fitted_size: int, before: Sources, now: Sources) -> bool:
    """A large site's model never saw most residents, so its calibration holds for newcomers."""
    if min(fitted_size, len(now)) <= MOST_HELD:
        return before == now and len(now) == fitted_size
    has_cohort = all(person in now for person in index.cohort)
    return has_cohort and 1 / OUTGROWN_AT <= len(now) / fitted_size <= OUTGROWN_AT


def _fit(
    config: Config,
    record: GenerationRecord,
    methods: Sequence[Chosen],
    sources: Mapping[str, Sources],
    is_called_off: CalledOff,
) -> None:
    def draft() -> closing[Generation]:
        return closing(Generation(config.gate.state_dir, record, is_draft=True))

    def fit_method(chosen: Chosen) -> tuple[str, tuple[dict[str, Arrays], PairDeviates]]:
        digests = sources[chosen.stamp]
        with _roster(config) as roster, draft() as generation:

            def fill(empty: Index, _: People) -> Index:
                _project(empty, digests, roster, generation, is_called_off)
                index = filled(empty, generation)
                if not index.people.issuperset(index.cohort):
                    raise Overtaken  # every score is levelled by theirs
                return replace(index, held=index.fetch(index.cohort))

            stored = feature_reader(roster)
            index, pairs = fit_index(chosen, {p: stored(d) for p, d in digests.items()}, fill)
        return chosen.stamp, (index.learnt(), pairs)

    Generation.create(config.gate.state_dir, record)
    fits = dict(side_by_side(fit_method, methods, _FITTED_AT_ONCE))
    learnt = Learnt(
        indexes={stamp: index for stamp, (index, _) in fits.items()},
        sizes={stamp: len(sources[stamp]) for stamp in fits},
        correlations=measured_correlations({stamp: pairs for stamp, (_, pairs) in fits.items()}),
    )
    with draft() as generation:
        generation.finish(pack(learnt))


def _project(
    index: Index, digests: Sources, roster: Roster, generation: Generation, is_called_off: CalledOff
) -> None:
    order = sorted(digests)
    for start in range(0, len(order), _WRITTEN_AT_ONCE):
        if is_called_off():
            raise Overtaken
        people = order[start : start + _WRITTEN_AT_ONCE]
        found = roster.features_among([digests[person] for person in people])
        # The next refit sees what became of anyone whose features have gone.
        features = {p: unpack_features(found[digests[p]]) for p in people if digests[p] in found}
        if features:
            entries, codes = index.projected(features)
            rows = [
                (person, digests[person], code, pack(dict(entry)))
                for (person, entry), code in zip(entries.items(), codes.packed(), strict=True)
            ]
            generation.put(index.chosen.stamp, rows)


@contextmanager
def _roster(config: Config) -> Iterator[Roster]:
    with closing(open_database(config, only_reads=True)) as database:
        yield Site(config, database).roster
