"""What a hub leaves with every gate, in case it is ever restored from an older backup.

Only the hub can read or make a recovery record, so a gate learns nothing and can invent none.
"""

from contextlib import suppress
from typing import Self

from cryptography.exceptions import InvalidTag
from pydantic import BaseModel

from edged.fleet.protocol.identity import Identity
from edged.fleet.protocol.messages import Rules
from edged.records.person import Person
from edged.signing.envelope import PublicKeys

RULES_KEY = "rules"  # any other key is a pseudonym, or the id of a gate's key


class RecoveryRecord(BaseModel, frozen=True):
    """A person's rights, a gate's keys or the rules, as they stood at one version."""

    version: int
    mark: str  # the version's tag, under the name that gates already hold
    rights: Person | None = None  # without id or name
    gate: tuple[str, PublicKeys] | None = None
    rules: Rules | None = None
    time: str = ""  # when the rules were set

    def sealed(self, identity: Identity, key: str) -> bytes:
        content = self.model_dump_json(exclude_defaults=True).encode()
        return identity.own_cipher.encrypt(content, [key.encode()])

    @classmethod
    def opened(cls, identity: Identity, key: str, sealed: bytes) -> Self | None:
        """Returns the record, or None unless this hub sealed it under this key."""
        with suppress(InvalidTag, ValueError):
            return cls.model_validate_json(identity.own_cipher.decrypt(sealed, [key.encode()]))
        return None
