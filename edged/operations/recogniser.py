"""Keeps the gallery snapshot in step with the stored roster."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from edged.config.model import Config
from edged.enrollment.features import extract_features
from edged.enrollment.packing import pack_features, unpack_features, unpack_sample
from edged.recognition.gallery import Enrolled, Gallery, PersonFeatures
from edged.records.change import Change
from edged.records.progress import Progress, silently
from edged.records.trait import Trait
from edged.store.database import Database
from edged.store.roster import Roster
from edged.traits.catalog import Catalog, Chosen
from edged.traits.contract import Features
from sensors.packing import pack, unpack

# A model fitted to far fewer people than it now serves is refitted before enrolment returns.
OUTGROWN_AT = 1.25


@dataclass(frozen=True)
class _Snapshot:
    gallery: Gallery
    fitted_people: Mapping[str, int]  # by stamp


class Recogniser:
    def __init__(self, config: Config, database: Database, roster: Roster) -> None:
        self.catalog = Catalog(config.traits, config.recognition.fusion)
        self.refit_wanted = threading.Event()
        self.is_live = False  # in a daemon; a command leaves refitting to whoever comes next
        self._database = database
        self._roster = roster
        self._snapshot: _Snapshot | None = None
        self._swapping = threading.RLock()

    def gallery(self, progress: Progress = silently) -> Gallery:
        """Never waits once it has been loaded."""
        while (snapshot := self._snapshot) is None:
            with self._swapping:
                if self._snapshot is None:
                    self._rebuild_stale_features(progress)
                    self.refit(progress)
        return snapshot.gallery

    def catch_up(self, changed: Enrolled) -> None:
        """Puts stored changes in force at once. A person without features is removed."""
        with self._swapping:
            if self._snapshot is None or not self.is_live:
                self._snapshot = None
                return
            gallery = self._snapshot.gallery.changed(changed)
            fitted = self._snapshot.fitted_people
            self._snapshot = _Snapshot(gallery, fitted)
        if any(
            stamp not in gallery.indexes
            or len(gallery.indexes[stamp].entries) > OUTGROWN_AT * fitted[stamp]
            for stamp in {stamp for features in changed.values() for stamp in features}
        ):
            self.refit()
        else:
            self.refit_wanted.set()

    def refit(self, progress: Progress = silently) -> None:
        """Fits while the old snapshot goes on deciding; a fit that was overtaken is dropped."""
        revision = self._roster.features_revision
        methods = self._methods()
        enrolled: dict[str, dict[str, Sequence[Features]]] = {}
        for person, stamp, packed in self._roster.features():
            enrolled.setdefault(person, {})[stamp] = unpack_features(packed)
        fitted_to = " ".join([str(Gallery.VERSION), *(chosen.stamp for chosen in methods)])
        if learnt := self._roster.learnt(fitted_to):
            gallery = Gallery.restore(methods, unpack(learnt), enrolled)
        else:
            gallery = Gallery.fit(methods, enrolled, progress)
        with self._swapping, self._database.transaction():
            if revision != self._roster.features_revision:
                self.refit_wanted.set()
                return
            if not learnt:
                self._roster.keep_learnt(fitted_to, pack(dict(gallery.learnt())))
            sizes = {stamp: len(index.entries) for stamp, index in gallery.indexes.items()}
            self._snapshot = _Snapshot(gallery, sizes)

    def _methods(self) -> list[Chosen]:
        counts = self._roster.sample_counts().values()
        return self.catalog.gallery_methods({trait for each in counts for trait in each})

    def _rebuild_stale_features(self, progress: Progress) -> None:
        """After an upgrade or a change of method, from the kept samples."""
        stored = self._roster.stamps()
        stale = [
            person
            for person, counts in self._roster.sample_counts().items()
            if self._stamps(list(counts)) != stored.get(person)
        ]
        if not stale:
            return
        rebuilt = {}
        for done, person in enumerate(stale):
            progress("Rebuilding templates", done, len(stale))
            samples = [unpack_sample(*each) for each in self._roster.samples(person)]
            features, _ = extract_features(self.catalog, samples)
            # A method that could use none of the samples leaves an empty list, not a gap.
            empty: PersonFeatures = dict.fromkeys(self._stamps([s.trait for s in samples]), ())
            rebuilt[person] = packed_by_stamp({**empty, **features})
        self._roster.apply(Change(self._roster.version + 1, "rebuilt", features=rebuilt))

    def _stamps(self, traits: Sequence[Trait]) -> set[str]:
        return {chosen.stamp for chosen in self.catalog.methods(traits)}


def packed_by_stamp(features: PersonFeatures) -> dict[str, bytes]:
    return {stamp: pack_features(each) for stamp, each in features.items()}
