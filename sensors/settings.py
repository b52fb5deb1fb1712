"""The base of every table in a config file."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

CREDENTIALS = "CREDENTIALS_DIRECTORY"


class Settings(BaseModel):
    """Immutable, and a key that nothing reads is an error. Errors never quote a secret."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        hide_input_in_errors=True,
    )


def beside(folder: Path, path: Path) -> Path:
    """What `path` means in a config that lies in `folder`."""
    # Under systemd keys/ is for root alone, and LoadCredential hands over keys/NAME as keys_NAME.
    if CREDENTIALS in os.environ and not path.is_absolute():
        credential = Path(os.environ[CREDENTIALS], "_".join(path.parts))
        if credential.is_file():
            return credential
    return folder / os.path.expanduser(path)  # noqa: PTH111 - Path's raises for an unknown user


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    if min(str(path)) < " ":
        raise ValueError("the path holds a control character; write / in place of \\")
    return beside((info.context or {}).get("folder", Path()), path)


# Relative to the folder that validation is given as `context={"folder": ...}`.
ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
