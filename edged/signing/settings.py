"""Defines the settings in the [commands] table."""

import base64
import binascii
from contextlib import suppress
from typing import Annotated

from pydantic import AfterValidator, Field

from edged.settings import Settings


def _public_key(text: str) -> str:
    with suppress(binascii.Error):
        if len(base64.b64decode(text, validate=True)) == 32:
            return text
    raise ValueError("should be an Ed25519 public key in base64, as `edged key` prints it")


PublicKey = Annotated[str, AfterValidator(_public_key)]


class CommandSettings(Settings):
    # These keys may command the door besides the gate's own. The journal shows their names.
    trusted: dict[str, PublicKey] = Field(default_factory=dict)
