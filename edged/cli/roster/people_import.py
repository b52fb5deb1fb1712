"""Defines `import-people`, and maps a table's columns to a person's fields."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edged.cli.client import call, load_config, print_confirmation
from edged.cli.options import ConfigOption, JsonOption, Many
from edged.cli.output import print_json
from edged.records.dates import YEAR_FIRST, DateOrder, year_first
from edged.records.errors import BadInput, OperatorError, error_of
from edged.records.wording import suggestion

if TYPE_CHECKING:
    from edged.operations.people_import import Line

_OTHER_NAMES = {
    "group": "groups",
    "card": "cards",
    "from": "valid_from",
    "to": "valid_until",
    "until": "valid_until",
    "valid_to": "valid_until",
}
_DATES = {"valid_from", "valid_until"}
_TITLES = {
    "added": ("Added", "Would add"),
    "changed": ("Changed", "Would change"),
    "revoked": ("Revoked", "Would revoke"),
    "absent": ("Not in the file, and kept",) * 2,
    "still_revoked": ("In the file, but still revoked",) * 2,
}


def import_people(
    file: Annotated[Path, typer.Argument(metavar="FILE.csv", help="With a column 'person'.")],
    revoke_absent: Annotated[
        bool, typer.Option("--revoke-absent", help="Revoke everyone who is not in the file.")
    ] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Only say what would change.")] = False,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2027.")] = None,
    maps: Annotated[
        Many,
        typer.Option("--map", metavar="TITLE=COLUMN", help="As in 'End Date=valid_until'."),
    ] = None,
    ignore: Annotated[Many, typer.Option(metavar="TITLE", help="A column to leave unread.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add and update people's names, groups, cards and dates from a table."""
    from edged.operations import people_import

    loaded, lines = load_config(config), _read(file, dates, maps or [], ignore or [])
    try:
        done = call(loaded, people_import.import_people, lines, revoke_absent, preview)
    except OperatorError as error:
        hint = ", or give --dates day-first or month-first" * str(error).endswith(YEAR_FIRST)
        raise error_of(error.kind, f"{file}: nothing was imported: {error}{hint}") from None
    if as_json:
        print_json(done)
        return
    print(f"{len(lines)} people are in the file.")
    for kind, people in done.items():
        if isinstance(people, list) and people:
            print(f"{_TITLES[kind][preview]} ({len(people)}): {', '.join(people)}")
    if (done["changed"] or done["revoked"]) and not preview:
        print_confirmation(loaded, "applied" if done["changed"] else "refuses")


def _read(file: Path, dates: DateOrder | None, maps: list[str], ignore: list[str]) -> list["Line"]:
    from edged.evaluation.table import Table

    mapped = dict(map(_parse_map, maps))
    id_titles = [title for title, name in mapped.items() if name == "person"] or ["person"]
    table = Table(file, list(dict.fromkeys([*id_titles, *mapped])))
    titles = _titles(file, table.header, mapped, {title.strip().lower() for title in ignore})
    lines: list[Line] = []
    for row in table.rows([*titles.values()], strict=True):
        cells = {name: row.cells[title] for name, title in titles.items()}
        if dates:
            cells |= {name: year_first(cells[name], dates) for name in _DATES & cells.keys()}
        unended = next((name for name, title in titles.items() if title == row.unended), None)
        lines.append((row.line, cells, unended))
    if not lines:
        raise BadInput(f"{file}: it lists nobody")
    return lines


def _parse_map(typed: str) -> tuple[str, str]:
    from edged.operations.people_import import COLUMNS

    title, _, column = (part.strip() for part in typed.lower().rpartition("="))
    if not title:
        raise BadInput(f"--map {typed!r} should be TITLE=COLUMN, as in 'End Date=valid_until'")
    if (name := _column(column)) not in (known := ("person", *COLUMNS)):
        raise BadInput(f"--map {typed!r}: unknown column; {suggestion(name, known)}")
    return title, name


def _column(title: str) -> str:
    name = re.sub(r"[\s-]+", "_", title)
    return _OTHER_NAMES.get(name, name)


def _titles(
    file: Path, header: list[str], mapped: dict[str, str], ignored: set[str]
) -> dict[str, str]:
    """Returns the file's own title for each column. One left unread might be what bars someone."""
    from edged.operations.people_import import COLUMNS

    titles: dict[str, str] = {}
    unknown = []
    for title in filter(None, header):
        if title in ignored and title in mapped:
            raise BadInput(f"the column {title!r} is both mapped and ignored; choose one")
        if title in ignored:
            continue
        if (name := mapped.get(title) or _column(title)) not in ("person", *COLUMNS):
            unknown.append(title)
        elif titles.setdefault(name, title) != title:
            both = f"{title!r} and {titles[name]!r}"
            raise BadInput(f"{file}: {both} mean the same column; --ignore one of them")
    if unknown:
        raise BadInput(
            f"{file}: unknown column {', '.join(map(repr, unknown))}; give --ignore TITLE or "
            f"--map TITLE=COLUMN for each ({suggestion(_column(unknown[0]), COLUMNS)})"
        )
    if "person" not in titles:
        raise BadInput(f"{file}: no column is left for the ids; give --map TITLE=person")
    return titles
