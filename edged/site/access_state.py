"""What the access rules are told about the roster, the clock and the gate."""

from collections.abc import Callable
from datetime import datetime

from edged.access.passback import Passback, ZoneCrossing, passback
from edged.access.rules import AccessContext
from edged.config.model import Config
from edged.records.message import Message
from edged.records.person import Person
from edged.site.clock import Clock
from edged.store.database import Database
from edged.store.roster import Roster
from edged.store.zone_crossings import ZoneCrossings


class StoredAccessState:
    def __init__(self, config: Config, database: Database, roster: Roster, clock: Clock) -> None:
        self.passages = ZoneCrossings(database)
        self.in_fleet = bool(config.fleet or config.hub)
        # Whether passages through other gates have been heard of. A lone gate has no others.
        self.passages_are_current: Callable[[], bool] = lambda: True
        self.hears_hub: Callable[[], bool] = lambda: False
        self.is_too_stale: Callable[[], bool] = lambda: False
        self._config = config
        self._database = database
        self._roster = roster
        self._clock = clock

    @property
    def lockdown(self) -> bool:
        return bool(self._database.get("lockdown"))

    @property
    def awaits_confirmation(self) -> bool:
        """A lone gate's restored roster may hold people who have been revoked since."""
        return bool(self._database.get("awaits_confirmation"))

    def set_awaits_confirmation(self, awaits: bool) -> None:
        self._database.put("awaits_confirmation", awaits)

    def set_lockdown(self, is_on: bool) -> None:
        self._database.put("lockdown", is_on)

    def person(self, id_: str) -> Person | None:
        return self._roster.person(id_)

    def holder(self, credential: str) -> Person | None:
        return self._roster.holder(credential)

    def access_context(self) -> AccessContext:
        now = self._clock.now()
        return AccessContext(
            self._config.gate.id,
            now.replace(tzinfo=None) if now else None,
            self._roster.groups(),
            self._roster.holidays(),
            self.lockdown,
            self.in_fleet,
            self.awaits_confirmation or self.is_too_stale(),
        )

    def passback(self, id_: str) -> Passback:
        if (settings := self._config.access.passback) is None:
            return Passback.CLEAR
        last = self.passages.last(id_, settings.zone)
        return passback(settings, last, self._clock.now(), self.passages_are_current())

    def note_crossing(self, event: Message) -> None:
        """From a `passed` event that names a zone; any other event is passed over."""
        if event.get("event") == "passed" and event.get("zone") and event.get("person"):
            passage = ZoneCrossing(event["direction"], datetime.fromisoformat(event["time"]))
            self.passages.note(event["person"], event["zone"], passage)
