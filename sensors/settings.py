"""The base of every table in a config file."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Settings(BaseModel):
    """Immutable, and a key that nothing reads is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


# Relative to the folder that validation is given as `context={"folder": ...}`.
ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
