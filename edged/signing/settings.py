"""The [commands] table."""

import base64
import binascii
from typing import Annotated

from pydantic import AfterValidator, Field

from edged.settings import Settings


def _public_key(text: str) -> str:
    try:
        if len(base64.b64decode(text, validate=True)) == 32:
            return text
    except binascii.Error:
        pass
    raise ValueError("should be an Ed25519 public key in base64, as `edged key` prints it")


PublicKey = Annotated[str, AfterValidator(_public_key)]


class CommandSettings(Settings):
    # Who may command the door besides this gate's own key, by the name that the journal shows.
    trusted: dict[str, PublicKey] = Field(default_factory=dict)
