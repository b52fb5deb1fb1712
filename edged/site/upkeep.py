"""What a running gate or hub does for its store between other work."""

import logging
import time

from edged.records.errors import StoreFailed
from edged.site.site import Site
from edged.store.files import delete_left_backups
from edged.store.journal.expiry import expire_some

EVERY_S = 1
LONGEST_TURN_S = 0.2
_PAUSE_S = 0.002  # the database's lock is not fair: without a pause expiry would keep it

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._due_s = 0.0
        self._has_failed = False

    def tend(self) -> None:
        """Call it often; it returns soon."""
        site, began_s = self._site, time.monotonic()
        if began_s < self._due_s:
            return
        delete_left_backups(site.config.gate.state_dir)
        try:
            site.database.refill_reserve()
            while expire_some(site.database, site.journal):
                if time.monotonic() - began_s > LONGEST_TURN_S:
                    return
                time.sleep(_PAUSE_S)
            self._has_failed = False
        except StoreFailed as error:
            if not self._has_failed:
                log.error("old journal entries cannot be expired: %s", error)
            self._has_failed = True
        self._due_s = began_s + EVERY_S
