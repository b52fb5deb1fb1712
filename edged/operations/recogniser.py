"""Keeps the gallery snapshot in step with the stored roster."""

import logging
import threading
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from edged.config.model import Config
from edged.operations.rebuild import rebuild_stale_features
from edged.operations.stored_features import Digests, Overtaken, stored_features
from edged.recognition.gallery import STOPGAP_PEOPLE, Enrolled, Gallery
from edged.records.errors import StoreFailed
from edged.records.progress import Progress, silently
from edged.records.stamp import traits_of
from edged.store.database import Database
from edged.store.roster import Roster
from edged.traits.catalog import Catalog, Chosen
from sensors.packing import pack, unpack

# A model fitted to far fewer people than it now serves is refitted before enrolment returns.
OUTGROWN_AT = 1.25
MOST_FOLLOWED_AT_ONCE = 100  # people; more are left to the refit
_POLL_S = 0.2
_WAY_S = 0.0001

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Snapshot:
    gallery: Gallery
    fitted_people: Mapping[str, int]  # by stamp
    sources: Mapping[str, bytes]  # by person: the digests of the features behind their entries

    def without_changed(self, sources: Mapping[str, bytes]) -> Gallery:
        same = {person for person, _ in self.sources.items() & sources.items()}
        return self.gallery.changed({person: {} for person in self.gallery.people - same})


class Recogniser:
    def __init__(self, config: Config, database: Database, roster: Roster) -> None:
        self.catalog = Catalog(config.traits, config.recognition.fusion)
        self.refit_wanted = threading.Event()
        self.deciding = threading.Lock()  # a refit waits while it is held
        self.is_live = False  # in a daemon; a command leaves refitting to whoever comes next
        self.is_behind = False  # some of the roster cannot be recognised until the refit ends
        self.unreadable_people = 0  # whose features are all for methods that do not run here
        self._database = database
        self._roster = roster
        self._snapshot: _Snapshot | None = None
        self._swapping = threading.RLock()

    def gallery(self, progress: Progress = silently) -> Gallery:
        """Never waits once it has been loaded."""
        while (snapshot := self._snapshot) is None:
            with self._swapping:
                if self._snapshot is None:
                    self.rebuild(progress)
                    self.refit(progress)
        return snapshot.gallery

    def rebuild(self, progress: Progress = silently) -> None:
        rebuild_stale_features(self.catalog, self._database, self._roster, progress)

    def unload(self) -> None:
        """For when the whole roster has been replaced."""
        with self._swapping:
            self._snapshot = None

    def catch_up(self, changed: Enrolled) -> None:
        """Puts stored changes in force at once. A person without features is removed."""
        if self._swap_in(changed):
            self.refit()

    def follow(self, changed: Digests, removed: Collection[str]) -> None:
        """Like `catch_up`, but it never waits for a fit."""
        usable = self._usable(changed, self._methods(changed))
        is_bulk = len(usable) > MOST_FOLLOWED_AT_ONCE
        now = {} if is_bulk else stored_features(self._roster, usable)
        with self._swapping:
            self.is_behind |= self._swap_in({**{id_: {} for id_ in removed}, **now}) or is_bulk
        self.refit_wanted.set()

    def keep_fitted(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            if self.refit_wanted.wait(_POLL_S):
                self.refit_wanted.clear()
                try:
                    if self._snapshot:
                        self.refit()
                except StoreFailed as error:
                    log.error("the gallery was not refitted: %s", error)

    def refit(self, progress: Progress = silently) -> None:
        """Fits while the old snapshot goes on deciding."""
        try:
            self._refit(progress)
        except Overtaken:
            self.refit_wanted.set()

    def _refit(self, progress: Progress) -> None:
        roster = self._roster
        with self._database.transaction():
            revision, held = roster.features_revision, roster.all_digests()
        methods = self._methods(held)
        usable = self._usable(held, methods)
        fitted_to = " ".join([str(Gallery.VERSION), *(chosen.stamp for chosen in methods)])
        sources = {person: b"".join(each.values()) for person, each in usable.items()}
        before = self._snapshot
        enrolled = stored_features(roster, usable, self._give_way if before else None)
        if learnt := roster.learnt(fitted_to):
            if hurried := before is None and len(usable) > STOPGAP_PEOPLE:
                sources = {}
                self.refit_wanted.set()
            gallery = Gallery.restore(methods, unpack(learnt), enrolled, hurried)
        else:
            earlier = before.without_changed(sources) if before else None
            gallery = Gallery.fit(methods, enrolled, progress, earlier)
        to_keep = b"" if learnt else pack(dict(gallery.learnt()))
        sizes = {stamp: len(index.entries) for stamp, index in gallery.indexes.items()}
        with self._swapping, self._database.transaction():
            if is_overtaken := revision != roster.features_revision:
                # Steady enrolments must not keep a long fit from ever being used.
                self.refit_wanted.set()
                now = self._usable(roster.all_digests(), methods)
                changed = {
                    id_: now.get(id_, {}) for id_ in now | usable if now.get(id_) != usable.get(id_)
                }
                if len(changed) > MOST_FOLLOWED_AT_ONCE:
                    return
                gallery = gallery.changed(stored_features(roster, changed))
                sources = _without(sources, changed)
            elif not learnt:
                roster.keep_learnt(fitted_to, to_keep)
            self._snapshot = _Snapshot(gallery, sizes, sources)
            self.is_behind &= is_overtaken
            self.unreadable_people = sum(not each for each in usable.values())

    def _give_way(self) -> None:
        """A thread that keeps dropping and retaking the GIL can starve the others for seconds."""
        with self.deciding:
            pass
        time.sleep(_WAY_S)

    def _swap_in(self, changed: Enrolled) -> bool:
        """Whether the fit is now outgrown."""
        with self._swapping:
            if self._snapshot is None or not self.is_live:
                self._snapshot = None
                return False
            gallery = self._snapshot.gallery.changed(changed)
            fitted = self._snapshot.fitted_people
            self._snapshot = _Snapshot(gallery, fitted, _without(self._snapshot.sources, changed))
        is_outgrown = any(
            stamp not in gallery.indexes
            or len(gallery.indexes[stamp].entries) > OUTGROWN_AT * fitted[stamp]
            for stamp in {stamp for features in changed.values() for stamp in features}
        )
        if not is_outgrown:
            self.refit_wanted.set()
        return is_outgrown

    def _methods(self, held: Digests) -> list[Chosen]:
        stamps = {stamp for each in held.values() for stamp in each}
        return self.catalog.gallery_methods({t for stamp in stamps for t in traits_of(stamp)})

    def _usable(self, held: Digests, methods: list[Chosen]) -> dict[str, dict[str, bytes]]:
        """During an upgrade, a fleet holds features of other versions too."""
        stamps = {chosen.stamp for chosen in methods}
        return {
            person: {stamp: digest for stamp, digest in each.items() if stamp in stamps}
            for person, each in held.items()
        }


def _without(sources: Mapping[str, bytes], people: Collection[str]) -> dict[str, bytes]:
    return {person: each for person, each in sources.items() if person not in people}
