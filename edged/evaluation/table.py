"""Tables as spreadsheets save them, and tables that a spreadsheet can open safely."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from edged.records.errors import BadInput

_DELIMITERS = ",;\t"
_MOST_TITLE_LINES = 50
_FORMULA = re.compile(r"(?!-\d+$)\s*[=+\-@]")


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]  # by lower-case column name, without surrounding spaces


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the first line that names every required column. Other columns are ignored."""
    lines = _read_lines(path)
    start, delimiter, header = _find_header(path, lines, required)
    wanted = [*required, *optional]
    for name in wanted:
        if header.count(name) > 1:
            raise BadInput(f"{path}, line {start + 1}: two columns are named {name!r}")
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    width = 1 + max(at for at, name in enumerate(header) if name)
    rows = []
    line = start + 2
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells[width:]):
                raise csv.Error(f"more cells than columns; quote a cell that holds {delimiter!r}")
            named = dict(zip(header, cells, strict=False))
            if any(cells) and [cell.lower() for cell in cells] != header:
                rows.append(Row(line, {name: named.get(name, "") for name in wanted}))
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise BadInput(f"{path}, line {line}: {error}") from None
    return rows


def read_header(path: Path, required: Sequence[str]) -> list[str]:
    """In lower case, from the line that `read_table` takes as the header."""
    return _find_header(path, _read_lines(path), required)[2]


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([_inert(cell) for cell in row] for row in rows)


def _inert(cell: str | float) -> str | float:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _read_lines(path: Path) -> list[str]:
    try:
        return io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None


def _find_header(
    path: Path, lines: Sequence[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    absent = list(required)
    for at, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))
            names = [cell.strip().strip('"').lower() for cell in cells]
            absent = min(absent, [name for name in required if name not in names], key=len)
            if not absent:
                return at, delimiter, names
    if not any(line.strip() for line in lines):
        raise BadInput(f"{path}: the file is empty")
    raise BadInput(f"{path}: no column {absent[0]!r}; the header must name {', '.join(required)}")
