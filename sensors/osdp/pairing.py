"""Gives new devices their keys."""

import secrets
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sensors.osdp.bus import Bus
from sensors.osdp.peripheral import KeyRefused
from sensors.osdp.settings import KEY_BYTES, LineSettings

SaveSecret = Callable[[Path, bytes], None]


def save_key(path: Path, key: bytes, save: SaveSecret) -> None:
    save(path, f"{key.hex()}\n".encode())


def give_keys(settings: LineSettings, save: SaveSecret) -> None:
    """Gives a key to each device that lacks its own. It is on disk before any device has it."""
    for address, path in settings.key_files.items():
        if not path.exists():
            save_key(path, secrets.token_bytes(KEY_BYTES), save)
        alone = LineSettings(port=settings.port, baud=settings.baud, address=address, key_file=path)
        try:
            with closing(Bus(alone, may_install_keys=True)):
                pass
        except KeyRefused:
            raise OSError(
                f"OSDP address {address} has another key; put it in install mode or reset it"
            ) from None
        with closing(Bus(alone)):  # as the gate will
            pass
