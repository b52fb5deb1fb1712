"""Turns a failed validation of settings into one line."""

import difflib
from typing import Any, get_args

from pydantic import BaseModel, ValidationError


def explain(
    error: ValidationError, model: type[BaseModel], table: str = "", also: type | None = None
) -> str:
    """`also` is another model whose keys share the table."""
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
