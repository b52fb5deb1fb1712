"""Judges how far one stream can be believed: it may have stalled, frozen or be looping.

A sensor's noise never repeats. Yet an empty view may be noise-free, and a scanner may show one
picture for as long as its subject stands there. So bit-identical frames count against a feed only
if they show someone, and then outlast a visit, come back in a later one, or are all it ever showed.
A camera's frames that differ only by an on-screen clock or by compression count as identical.
"""

import math
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace

from edged.lane.settings import ViewSettings
from edged.lane.sighting import Offer, Sighting

FROZEN_S = 10.0
SETTLE_S = 1.0  # after a stall, what was buffered on the way drains first
_NEVER_CHANGED_S = 2.0
_DOUBT_S = 1.0  # time for two more samples
_QUIET_SHARE = 0.4  # of stall_seconds; then nobody waits for this sensor any more
_REMEMBERED_FRAMES = 20_000  # with someone in view: eleven minutes at 30 a second
_RECURRENCES = 3  # fewer could be chance in a coarse, clean sensor


class Feed:
    def __init__(self, view: ViewSettings, shows_trait: Callable[[Offer], bool]) -> None:
        self.has_zone = self.is_frozen = False
        self.seen_s = -math.inf  # its last frame that showed anything
        self.fault = ""  # why its present track is not live
        self._stall_s = view.stall_seconds
        self._shows_trait = shows_trait
        self._reported_s = self._trusted_from_s = -math.inf
        self._shown: OrderedDict[int, tuple[float | None, float]] = OrderedDict()  # track, time
        self._digest: int | None = None
        self._first_shown_s = 0.0
        self._has_changed = False
        self._track: float | None = None
        self._frames = self._recurred = 0  # distinct, in this track
        self._is_stale = False  # this picture has outlasted a visit or a stall
        self._person_until_s = -math.inf  # what may be scenery counts as a person until then
        self._shows_someone = False

    def is_current(self, now_s: float) -> bool:
        """Returns whether the stream is delivering frames that can be believed."""
        is_reporting = now_s - self._reported_s <= _QUIET_SHARE * self._stall_s
        return is_reporting and self._reported_s >= self._trusted_from_s and not self.is_frozen

    def is_lost(self, now_s: float) -> bool:
        """Returns whether the stream has broken off, so whoever it shows next may be anyone."""
        is_settling = self._reported_s < self._trusted_from_s
        return now_s - self._reported_s > self._stall_s or is_settling or self.is_frozen

    def take(self, sighting: Sighting) -> Sighting | None:
        """Returns what may be believed of a sighting. Offers date from their first showing."""
        now_s = sighting.captured_s
        if has_stalled := self._stall_s < now_s - self._reported_s < math.inf:
            self._trusted_from_s = now_s + SETTLE_S
        self._reported_s = now_s
        if sighting.is_shuttered:
            return None
        self.seen_s, self.has_zone = now_s, sighting.has_zone
        if sighting.track not in (None, self._track):
            self._track, self._frames, self._recurred = sighting.track, 0, 0
            # A driver that restarts on someone shows them as scenery. The lane has not emptied.
            self._person_until_s = now_s + _DOUBT_S if self._shows_someone else -math.inf
            self.fault = ""
        is_repeat = sighting.digest == self._digest
        if not is_repeat:
            self._note_frame(sighting)
        # An empty lane may have been still for hours before someone stepped into its edge.
        still_s = min(sighting.still_s, now_s - (sighting.track or now_s))
        people, age_s = self._people(sighting), max(now_s - self._first_shown_s, still_s)
        has_changed = self._has_changed and sighting.has_lived
        self._shows_someone = people > 0
        self._is_stale = age_s > FROZEN_S or (is_repeat and (self._is_stale or has_stalled))
        self.is_frozen = self._is_stale and people > 0
        if not self.is_current(now_s):
            return None
        if sighting.offers and self._recurred >= max(1, min(_RECURRENCES, self._frames)):
            self.fault = "the feed repeats frames of an earlier visit"
        elif people and not has_changed and age_s >= _NEVER_CHANGED_S:
            self.fault = "the feed has shown one picture since it began; the camera may be frozen"
        offers = [
            replace(offer, from_s=min(offer.from_s, self._first_shown_s))
            for offer in sighting.offers
            if has_changed and offer.from_s >= self._trusted_from_s
        ]
        # The offers made as someone leaves are still of their track.
        return replace(sighting, people=people, track=self._track, offers=offers)

    def _people(self, sighting: Sighting) -> int:
        """Counts the people. What may be scenery counts while its samples show their trait."""
        doubted_s = sighting.captured_s + _DOUBT_S
        if not sighting.may_be_scenery:
            self._person_until_s = doubted_s
        elif any(map(self._shows_trait, sighting.offers)):
            self._person_until_s = math.inf
        elif sighting.offers:
            self._person_until_s = min(self._person_until_s, doubted_s)
        return sighting.people if sighting.captured_s < self._person_until_s else 0

    def _note_frame(self, sighting: Sighting) -> None:
        self._has_changed = self._digest is not None
        self._digest, self._first_shown_s = sighting.digest, sighting.captured_s
        if sighting.people:
            self._frames += 1
            track, self._first_shown_s = self._shown.setdefault(
                sighting.digest, (sighting.track, sighting.captured_s)
            )
            if track != sighting.track:
                self._recurred += 1
                # It is refused as a replay; frozen, it would be passed over without a decision.
                self._first_shown_s = sighting.captured_s
            self._shown.move_to_end(sighting.digest)
            if len(self._shown) > _REMEMBERED_FRAMES:
                self._shown.popitem(last=False)
