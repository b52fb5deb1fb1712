"""Reads tables as spreadsheets save them, and writes tables that they can open safely."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from edged.records.errors import BadInput

MAX_LINES = 1_000_000  # 50,000 people with five samples of four traits
MAX_LINE_LENGTH = 100_000
MAX_CHARACTERS = 150_000_000
MAX_CELLS = 20_000_000
_DELIMITERS = ",;\t"
_MOST_TITLE_LINES = 50
# In much of Europe a spreadsheet splits at semicolons, whatever the file was written with.
_FORMULA_START = re.compile(r'(?:^(?!-\d+$)|(?<=[;\t\r\n]))(?=[\s"]{0,64}[=+\-@])')


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]  # by lower-case column name, without surrounding spaces
    unended: str | None = None  # the column in which the file stops, without a line break


class Table:
    """Reads the rows under the first line of a file that names every required column."""

    def __init__(self, path: Path, required: Sequence[str]) -> None:
        self._path = path
        self._lines = _read_lines(path)
        self._start, self._delimiter, self.header = _find_header(path, self._lines, required)

    def rows(self, columns: Sequence[str], strict: bool = False) -> Iterator[Row]:
        """Yields the given columns of each row, passing over empty rows and repeats of the header.

        If `strict`, a row must have a cell for every column, and no value in a nameless one.
        """
        header, delimiter, line = self.header, self._delimiter, self._start + 1
        below = self._lines[line:]
        reader = csv.reader(below, delimiter=delimiter, skipinitialspace=True, strict=True)
        width = 1 + max(at for at, name in enumerate(header) if name)
        try:
            for name in columns:
                if header.count(name) > 1:
                    raise csv.Error(f"two columns are named {name!r}")
            line += 1
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                if any(cells[width:]):
                    raise csv.Error(f"more cells than columns; quote any that holds {delimiter!r}")
                named = dict(zip(header, cells, strict=False))
                if any(cells) and [cell.lower() for cell in cells] != header:
                    if strict:
                        _check_whole(cells, header[:width])
                    is_unended = not below[reader.line_num - 1].endswith(("\n", '"'))
                    unended = header[width - 1] if is_unended and len(cells) == width else None
                    yield Row(line, {name: named.get(name, "") for name in columns}, unended)
                line = self._start + 2 + reader.line_num
        except csv.Error as error:
            raise BadInput(f"{self._path}, line {line}: {error}") from None


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Writes a CSV file, with an apostrophe before text that a spreadsheet would run."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([_defused(cell) for cell in row] for row in rows)


def _check_whole(cells: Sequence[str], header: Sequence[str]) -> None:
    if len(cells) < len(header):
        raise csv.Error(
            f"only {len(cells)} of {len(header)} cells; if the file was not cut short, "
            "add the empty ones"
        )
    for number, (name, cell) in enumerate(zip(header, cells, strict=False), 1):
        if cell and not name:
            raise csv.Error(f"column {number} holds {cell!r} but has no name; name or delete it")


def _defused(cell: str | float) -> str | float:
    return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell


def _read_lines(path: Path) -> list[str]:
    lines: list[str] = []
    characters = cells = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE_LENGTH + 1):
                lines.append(line)
                characters += len(line)
                cells += max(map(line.count, _DELIMITERS))
                for found, most, of in (
                    (len(line), MAX_LINE_LENGTH, "characters in a line"),
                    (len(lines), MAX_LINES, "lines"),
                    (characters, MAX_CHARACTERS, "characters"),
                    (cells, MAX_CELLS, "cells"),
                ):
                    if found > most:
                        raise BadInput(f"{path}: more than {most:,} {of}")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    return lines


def _find_header(
    path: Path, lines: Sequence[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    absent = list(required)
    for at, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter))
            names = [cell.strip().strip('"').lower() for cell in cells]
            absent = min(absent, [name for name in required if name not in names], key=len)
            if not absent:
                return at, delimiter, names
    if not any(line.strip() for line in lines):
        raise BadInput(f"{path}: the file is empty")
    raise BadInput(f"{path}: no column {absent[0]!r}; the header must name {', '.join(required)}")
