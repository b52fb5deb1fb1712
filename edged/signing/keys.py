"""Makes and uses Ed25519 keys: private ones as PEM, public ones and signatures as base64."""

import base64
from typing import Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from edged.records.errors import BadInput

COMMAND_KEY_FILE = "command.key"


class SigningKey:
    def __init__(self, pem: bytes) -> None:
        self._key: Ed25519PrivateKey = load_key(pem, Ed25519PrivateKey)
        self.public = base64.b64encode(self._key.public_key().public_bytes_raw()).decode()

    def sign(self, content: bytes) -> str:
        return base64.b64encode(self._key.sign(content)).decode()


def load_key(pem: bytes, kind: type[Any]) -> Any:
    try:
        key = serialization.load_pem_private_key(pem, password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, kind):
        name = kind.__name__.removesuffix("PrivateKey")
        raise BadInput(f"the key file should hold an unencrypted {name} key in PEM")
    return key


def private_pem(key: PrivateKeyTypes) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def new_key_pem() -> bytes:
    return private_pem(Ed25519PrivateKey.generate())


def new_sealing_key_pem() -> bytes:
    return private_pem(X25519PrivateKey.generate())


def is_signed_by(public: str, signature: str, content: bytes) -> bool:
    key = Ed25519PublicKey.from_public_bytes(base64.b64decode(public))
    try:
        key.verify(base64.b64decode(signature, validate=True), content)
    except (InvalidSignature, ValueError):
        return False
    return True
