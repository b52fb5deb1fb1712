"""Wraps a message between a hub and one gate: encrypted with HPKE, then signed with Ed25519.

Both steps cover the fleet, the gate and the direction, so an envelope means nothing elsewhere.
"""

import base64
import hashlib
from typing import Literal, NamedTuple, Self

import msgpack
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from pydantic import BaseModel

from edged.signing.keys import SigningKey, is_signed_by, load_key
from edged.signing.settings import PublicKey
from sensors.formats.untrusted import unpack_untrusted

PROTOCOL = 1
MAX_ENVELOPE_BYTES = 16 << 20
_CONTAINERS = 8  # An envelope has two, and a later protocol must still be told from rubbish.
_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)


class Refused(Exception):
    """A message is not to be believed. The error's text is the reason, in a word."""


class SealingKey:
    """Holds the private X25519 key that envelopes are encrypted to."""

    def __init__(self, pem: bytes) -> None:
        self.private = load_key(pem, X25519PrivateKey)
        self.public = base64.b64encode(self.private.public_key().public_bytes_raw()).decode()


class PublicKeys(BaseModel, frozen=True):
    signing: PublicKey
    sealing: PublicKey

    @property
    def id(self) -> str:
        return key_id(self.signing)


class Endorsement(BaseModel, frozen=True):
    """A fleet's root key names the key that now signs for the hub. A higher serial replaces it."""

    serial: int
    key: PublicKey
    signature: str

    @classmethod
    def make(cls, root: SigningKey, serial: int, key: str) -> Self:
        return cls(serial=serial, key=key, signature=root.sign(_endorsed(serial, key)))

    def is_by(self, root: str) -> bool:
        return is_signed_by(root, self.signature, _endorsed(self.serial, self.key))


class Route(NamedTuple):
    """Names the fleet, gate and direction that an envelope is bound to."""

    root: str  # the fleet's public root key
    gate: str
    direction: Literal["down", "up"]

    @property
    def context(self) -> bytes:
        return "\n".join([f"edged-fleet-{PROTOCOL}", *self]).encode()


class Envelope(BaseModel, frozen=True):
    protocol: int = PROTOCOL
    fleet: str
    endorsement: Endorsement | None  # the newest that the sender knows
    sealed: bytes
    signature: str

    @classmethod
    def parse(cls, payload: bytes, route: Route) -> Self:
        """Reads an envelope's outside without verifying it, or raises Refused."""
        if len(payload) > MAX_ENVELOPE_BYTES:
            raise Refused("oversized")
        try:
            envelope = cls.model_validate(unpack_untrusted(payload, _CONTAINERS))
        except ValueError:
            raise Refused("malformed") from None
        if envelope.protocol != PROTOCOL:
            raise Refused("other_protocol")
        if envelope.fleet != key_id(route.root):
            raise Refused("other_fleet")
        return envelope

    def open(self, route: Route, signer: str, key: SealingKey) -> bytes:
        """Verifies the signature and returns the decrypted content, or raises Refused."""
        if not is_signed_by(signer, self.signature, _signed(route, self.sealed)):
            raise Refused("bad_signature")
        try:
            return _SUITE.decrypt(self.sealed, key.private, route.context)
        except InvalidTag:
            raise Refused("other_recipient") from None


def seal(
    content: bytes, route: Route, key: SigningKey, endorsement: Endorsement | None, recipient: str
) -> bytes:
    """Returns the content encrypted to `recipient` and signed with `key`, as a packed envelope."""
    public = X25519PublicKey.from_public_bytes(base64.b64decode(recipient))
    sealed = _SUITE.encrypt(content, public, route.context)
    envelope = Envelope(
        fleet=key_id(route.root),
        endorsement=endorsement,
        sealed=sealed,
        signature=key.sign(_signed(route, sealed)),
    )
    packed: bytes = msgpack.packb(envelope.model_dump())
    return packed


def key_id(public: str) -> str:
    return hashlib.sha256(public.encode()).hexdigest()[:24]


def _signed(route: Route, sealed: bytes) -> bytes:
    return route.context + b"\n" + hashlib.sha256(sealed).digest()


def _endorsed(serial: int, key: str) -> bytes:
    return f"edged-endorsement-1\n{serial}\n{key}".encode()
