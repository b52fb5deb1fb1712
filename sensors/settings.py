"""Defines the base of every table in a config file, and words its errors."""

import difflib
import os
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

CREDENTIALS = "CREDENTIALS_DIRECTORY"


class Settings(BaseModel):
    """Holds an immutable table, in which an unknown key is an error. No error quotes a secret."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        hide_input_in_errors=True,
    )


def beside(folder: Path, path: Path) -> Path:
    """Returns what `path` means in a config that lies in `folder`."""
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


# It is relative to the folder that validation is given as `context={"folder": ...}`.
ConfigPath = Annotated[Path, AfterValidator(_beside_config)]


def explain(
    error: ValidationError, model: type[BaseModel], table: str = "", also: type | None = None
) -> str:
    """Returns a failed validation as one line. `also` is a model whose keys share the table."""
    # A misspelt key is also reported as a missing one; the misspelling is the cause.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    parts = [str(part) for part in first["loc"] if part != "[key]"]
    where = ".".join([table, *parts] if table else parts)
    if first["type"] == "missing":
        return f"{where} is missing"
    if first["type"] == "extra_forbidden":
        close = difflib.get_close_matches(parts[-1].lower(), _keys(model) + _keys(also), n=1)
        return f"unknown key {where}" + (f"; did you mean '{close[0]}'?" if close else "")
    message = first["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message


def _keys(annotation: Any) -> list[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return [*fields, *(key for each in fields.values() for key in _keys(each.annotation))]
    return [key for inner in get_args(annotation) for key in _keys(inner)]
