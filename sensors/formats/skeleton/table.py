"""Lines of numbers, however a logger or a spreadsheet separated them."""

import csv
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sensors.errors import BadRecording

MAX_LINES = 750_000
MAX_LINE_LENGTH = 10_000
_MAX_TITLE_LINES = 50
_LEAST_NUMBERS = 3  # x, y, z
_LOST = {"", "na", "n/a", "#n/a", "null", "none", "-", "-nan(ind)"}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)
_DECIMALS = re.compile(r"[.,]\d+$")


@dataclass(frozen=True)
class Table:
    header: list[str]  # the cells of the line above the numbers, if any
    labels: list[str]  # the first column, if that is text
    values: NDArray[Any]


def parse_table(text: str) -> Table:
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_LINES:
        raise BadRecording(f"more than {MAX_LINES:,} lines")
    lines = text.splitlines()
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise BadRecording("not a skeleton file: its lines are too long")
    first, delimiter = _first_row(lines)
    above = [line for line in lines[:first] if _has_content(line)]
    header = _cells(above[-1], delimiter) if above else []
    cells = _cells(lines[first], delimiter)
    labelled = bool(cells[0]) and not _NUMBER.fullmatch(cells[0])
    if not text.endswith(("\n", "\r")):
        _refuse_cut_number(lines[first:])
    layout = [("label", "O", (int(labelled),)), ("values", "f8", (len(cells) - labelled,))]
    try:
        rows = np.loadtxt(lines[first:], layout, None, delimiter, quotechar='"', ndmin=1)
    except ValueError:
        # Ten times slower, but it takes what spreadsheets do, and can name a bad line.
        rows = np.array(_cell_by_cell(lines, first, delimiter, labelled), layout)
    return Table(header, rows["label"].ravel().tolist(), rows["values"])


def _first_row(lines: list[str]) -> tuple[int, str | None]:
    """Where the numbers begin, and what separates them (None for spaces)."""
    for at, line in enumerate(lines[:_MAX_TITLE_LINES]):
        for delimiter in (";", "\t", "|", ",", None):
            cells = _cells(line, delimiter)
            numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
            words = sum(cell.lower() not in _LOST for cell in cells) - numbers
            if numbers >= _LEAST_NUMBERS and words <= 1:
                return at, delimiter
    raise BadRecording("not a skeleton file: no rows of joint positions")


def _has_content(line: str) -> bool:
    return bool(line.strip(' \t;,|"'))


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [cell.strip('"') for cell in line.split()]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _cell_by_cell(
    lines: list[str], first: int, delimiter: str | None, labelled: bool
) -> list[tuple[list[str], list[float]]]:
    width = len(_cells(lines[first], delimiter))
    rows = []
    for number, line in enumerate(lines[first:], first + 1):
        if not _has_content(line):
            continue
        cells = _cells(line, delimiter)
        if len(cells) != width:
            cut = "the file is cut short: " if number == len(lines) and len(cells) < width else ""
            raise BadRecording(f"{cut}line {number} has {len(cells)} values, not {width}")
        rows.append((cells[:labelled], [_number(cell, number) for cell in cells[labelled:]]))
    return rows


def _number(cell: str, line_number: int) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        if cell.lower() in _LOST:
            return math.nan
        raise BadRecording(f"line {line_number}: {cell[:20]!r} is not a number") from None


def _refuse_cut_number(lines: list[str]) -> None:
    """Without a final line end, only its few digits show that the last number is incomplete."""
    endings = [_DECIMALS.search(line[-30:]) for line in lines[-20:]]
    *before, last = (len(ending[0]) if ending else 0 for ending in endings)
    if last < min(before, default=0) and _has_content(lines[-1]) and lines[-1][-3:] != "nan":
        raise BadRecording("the file is cut short in its last line")
