"""What a hub leaves with every gate, in case it is ever restored from an older backup.

Only the hub can read or make a deposit, so a gate learns nothing from one and can invent none.
"""

from contextlib import suppress
from typing import Self

from cryptography.exceptions import InvalidTag
from pydantic import BaseModel

from edged.fleet.protocol.identity import Identity
from edged.fleet.protocol.messages import Rules
from edged.records.person import Person
from edged.signing.envelope import PublicKeys

RULES_KEY = "rules"  # any other key is a surrogate, or the id of a gate's key


class RecoveryRecord(BaseModel, frozen=True):
    """One of a person's rights, a gate or the rules, as they stood at a version."""

    version: int
    mark: str
    rights: Person | None = None  # without id or name
    gate: tuple[str, PublicKeys] | None = None
    rules: Rules | None = None
    time: str = ""  # when the rules were set

    def sealed(self, identity: Identity, key: str) -> bytes:
        content = self.model_dump_json(exclude_defaults=True).encode()
        return identity.own_cipher.encrypt(content, [key.encode()])

    @classmethod
    def opened(cls, identity: Identity, key: str, sealed: bytes) -> Self | None:
        with suppress(InvalidTag, ValueError):
            return cls.model_validate_json(identity.own_cipher.decrypt(sealed, [key.encode()]))
        return None
