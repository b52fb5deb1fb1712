"""Parses lines of numbers, however a logger or a spreadsheet separated them."""

import csv
import math
import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from sensors import limits
from sensors.errors import BadRecording

_LEAST_CELLS = 4  # a name, x, y, z
_LEAST_NUMBERS = 2  # one coordinate may be damaged
_LOST = {"", "na", "n/a", "#n/a", "#div/0!", "#num!", "#value!", "null", "none", "-", "-nan(ind)"}
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)
_DECIMALS = re.compile(r"[.,]\d+$")


@dataclass(frozen=True)
class NumberTable:
    header: list[str]  # the cells of the line above the numbers, if any
    labels: list[str]  # the first column, if that is text
    values: np.ndarray


def parse_table(text: str) -> NumberTable:
    lines = text.removesuffix("\n").split("\n", limits.SKELETON_LINES)
    if len(lines) > limits.SKELETON_LINES:
        raise BadRecording(f"more than {limits.SKELETON_LINES:,} lines")
    if max(map(len, lines)) > limits.SKELETON_LINE_LENGTH:
        raise BadRecording("not a skeleton file: its lines are too long")
    delimiter, width, labelled = _shape_of_rows(lines)
    if width * len(lines) > limits.SKELETON_VALUES:
        raise BadRecording(f"more than {limits.SKELETON_VALUES:,} values")
    rows_of_cells = (_cells(line, delimiter) for line in lines)
    first = next(at for at, cells in enumerate(rows_of_cells) if _is_row(cells, width))
    header = _cells(next(filter(_has_content, reversed(lines[:first])), ""), delimiter)
    if not text.endswith("\n"):
        _refuse_cut_line(lines[first:], delimiter, width)
    layout = [("label", "O", (int(labelled),)), ("values", "f8", (width - labelled,))]
    try:
        rows = np.loadtxt(lines[first:], layout, None, delimiter, quotechar='"', ndmin=1)
    except ValueError:
        # Ten times slower, but it takes what spreadsheets do, and can name a bad line.
        rows = np.array(_cell_by_cell(lines, first, delimiter, labelled), layout)
    return NumberTable(header, rows["label"].ravel().tolist(), rows["values"])


def _shape_of_rows(lines: list[str]) -> tuple[str | None, int, bool]:
    """Returns the delimiter (None for spaces), the cell count, and whether the first is a name."""
    middle = (len(lines) - 1) // 2  # clear of any title, and of a last line that is cut short
    for line in lines[middle : middle + 50]:
        for delimiter in (";", "\t", "|", ",", None):
            cells = _cells(line, delimiter)
            spaced = delimiter == "," and any(" " in cell for cell in cells[1:])  # decimal commas
            if _is_row(cells, _LEAST_CELLS) and not spaced:
                return delimiter, len(cells), not _NUMBER.fullmatch(cells[0]) and bool(cells[0])
    raise BadRecording("not a skeleton file: no rows of joint positions")


def _is_row(cells: list[str], width: int) -> bool:
    numbers = islice(filter(_NUMBER.fullmatch, cells), _LEAST_NUMBERS)
    return len(cells) >= width and len(list(numbers)) == _LEAST_NUMBERS


def _has_content(line: str) -> bool:
    return bool(line.strip(' \t;,|"'))


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [cell.strip('"') for cell in line.split()]
    if delimiter not in line:
        return [line.strip()]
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
            raise BadRecording(f"line {number} has {len(cells)} values, not {width}")
        rows.append((cells[:labelled], [_number(cell, number) for cell in cells[labelled:]]))
    return rows


def _number(cell: str, line_number: int) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        if cell.lower() in _LOST:
            return math.nan
        raise BadRecording(f"line {line_number}: {cell[:20]!r} is not a number") from None


def _refuse_cut_line(lines: list[str], delimiter: str | None, width: int) -> None:
    """Refuses an unterminated last line whose few cells or decimals show that it is partial."""
    endings = [_DECIMALS.search(line[-30:]) for line in lines[-20:]]
    *before, last = (len(ending[0]) if ending else 0 for ending in endings)
    cut_number = last < min(before, default=0) and not lines[-1].endswith("nan")
    if _has_content(lines[-1]) and (cut_number or len(_cells(lines[-1], delimiter)) < width):
        raise BadRecording("the file is cut short in its last line")
