"""Defines the settings of every table on an OSDP line, and reads the secure channel's key file."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from sensors.osdp.wiegand import Spelling34
from sensors.settings import ConfigPath, Settings

KEY_BYTES = 16
_INSTALL_KEY = bytes(range(0x30, 0x40))  # published in the standard

Address = Annotated[int, Field(ge=0, le=126)]  # 127 is everyone


class LineSettings(Settings):
    port: ConfigPath
    baud: Literal[9600, 19200, 38400, 57600, 115200, 230400] = 9600
    address: Address = 0
    key_file: ConfigPath

    @property
    def key_files(self) -> dict[int, Path]:
        """Returns the key file of each device on the line, by its address."""
        return {self.address: self.key_file}


class ReaderSettings(LineSettings):
    wiegand_34: Spelling34 = "facility:number"


def read_key(path: Path) -> bytes:
    """Returns the key in a file, or raises an OSError that never quotes the file."""
    try:
        digits = re.sub(r"[\s:-]", "", path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise OSError(f"there is no key at {path}; run `edged pair`") from None
    except UnicodeDecodeError:
        raise OSError(f"{path} should be UTF-8 text: {2 * KEY_BYTES} hex digits") from None
    if not re.fullmatch(f"[0-9A-Fa-f]{{{2 * KEY_BYTES}}}", digits):
        raise OSError(f"{path} should hold {2 * KEY_BYTES} hex digits and nothing else")
    if (key := bytes.fromhex(digits)) == _INSTALL_KEY or len(set(key)) == 1:
        raise OSError(f"{path} holds a key that anyone could guess; delete it and run `edged pair`")
    return key
