"""Defines a hub's keys and secret, which are kept in its database."""

import hmac
import secrets
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from pydantic import BaseModel

from edged.records.errors import BadInput
from edged.signing.certificates import new_tls_key_pem
from edged.signing.envelope import Endorsement, SealingKey
from edged.signing.keys import SigningKey, new_key_pem, new_sealing_key_pem
from edged.store.database import Database

_PROOF_BYTES = 12


class Identity(BaseModel, frozen=True):
    """Holds the keys with which a hub signs, decrypts, certifies and proves its own words."""

    root: str  # public
    endorsement: Endorsement
    signing_pem: bytes
    sealing_pem: bytes
    secret: str
    authority_pem: bytes
    broker_pem: bytes

    @classmethod
    def new(cls, root: SigningKey) -> Self:
        signing_pem = new_key_pem()
        return cls(
            root=root.public,
            endorsement=Endorsement.make(root, 1, SigningKey(signing_pem).public),
            signing_pem=signing_pem,
            sealing_pem=new_sealing_key_pem(),
            secret=secrets.token_hex(32),
            authority_pem=new_tls_key_pem(),
            broker_pem=new_tls_key_pem(),
        )

    @staticmethod
    def load(database: Database) -> "Identity":
        if (stored := database.get("hub")) is None:
            raise BadInput("this hub has no keys; restore a backup, or run `edged hub init DIR`")
        return _parsed(stored)

    def save(self, database: Database) -> None:
        database.put("hub", self.model_dump_json())

    def rotated(self, root_key_file: Path, past_serial: int = 0) -> Self:
        """Returns the identity with a new signing key, endorsed by the fleet's root key."""
        if not root_key_file.exists():
            raise BadInput(f"a new signing key needs the fleet's root key at {root_key_file}")
        if (root := SigningKey(root_key_file.read_bytes())).public != self.root:
            raise BadInput(f"{root_key_file} is not this fleet's root key")
        pem, serial = new_key_pem(), max(self.endorsement.serial, past_serial) + 1
        endorsement = Endorsement.make(root, serial, SigningKey(pem).public)
        return type(self)(**self.model_dump() | {"signing_pem": pem, "endorsement": endorsement})

    @cached_property
    def signing_key(self) -> SigningKey:
        return SigningKey(self.signing_pem)

    @cached_property
    def sealing_key(self) -> SealingKey:
        return SealingKey(self.sealing_pem)

    @cached_property
    def own_cipher(self) -> AESSIV:
        """Returns the cipher for what only this hub reads. A restore has no nonce to reuse."""
        return AESSIV(hmac.digest(self.secret.encode(), b"own cipher", "sha512"))

    def proof(self, *words: object) -> bytes:
        """Returns a MAC by which a restored hub knows what it said in a history that it lost."""
        said = " ".join(map(str, words)).encode()
        return hmac.digest(self.secret.encode(), said, "sha256")[:_PROOF_BYTES]

    def has_said(self, proof: bytes, *words: object) -> bool:
        return hmac.compare_digest(proof, self.proof(*words))

    def proven_tag(self, version: int, tag: str) -> str:
        """Returns a version's tag with a MAC, so that no gate can invent a version."""
        return f"{tag}.{self.proof(version, tag).hex()}" if version else ""

    def has_tagged(self, version: int, proven_tag: str) -> bool:
        return proven_tag == self.proven_tag(version, proven_tag.partition(".")[0])


@lru_cache(maxsize=1)
def _parsed(stored: str) -> Identity:
    return Identity.model_validate_json(stored)
