"""The journal as a table for a spreadsheet."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from edged.evaluation.table import write_table

_COLUMNS = (
    *("time", "gate", "epoch", "seq"),
    *("decision", "reason", "event", "person", "fused_score", "by"),
)


def write_journal_table(path: Path, messages: Iterable[Mapping[str, Any]]) -> None:
    write_table(path, [*_COLUMNS, "details"], map(_row, messages))


def _row(message: Mapping[str, Any]) -> list[Any]:
    rest = {key: value for key, value in message.items() if key not in ("schema", *_COLUMNS)}
    return [*map(message.get, _COLUMNS), json.dumps(rest, ensure_ascii=False)]
