"""Gates that may still admit people, though the hub lacks their keys and nobody removed them.

A restore leaves them behind: those that were added or replaced after the backup.
"""

import json

from edged.store.database import Database

MOST_STRAYS = 100  # their reports cannot be verified, so the names could be endless
ANY_KEY = ""


class Strays:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        return sorted(json.loads(self._database.get("stray_gates", "[]")))

    def note(self, name: str) -> None:
        if name not in (names := self.names()) and len(names) < MOST_STRAYS:
            self._database.put("stray_gates", json.dumps([*names, name]))

    def forget(self, name: str) -> None:
        self._database.put("stray_gates", json.dumps([*{*self.names()} - {name}]))

    def dismiss(self, name: str, signing_key: str) -> None:
        """An operator has removed it, so its reports are no news."""
        self.forget(name)
        self._database.put(f"removed_gate {name}", signing_key)

    def has_heard_of(self, name: str) -> bool:
        return name in self.names() or self.dismissed_key(name) is not None

    def dismissed_key(self, name: str) -> str | None:
        key: str | None = self._database.get(f"removed_gate {name}")
        return key
