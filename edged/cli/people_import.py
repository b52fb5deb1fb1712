import difflib
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edged.cli.confirmation import print_confirmation
from edged.cli.options import ConfigOption, JsonOption
from edged.cli.output import print_json
from edged.records.dates import YEAR_FIRST, DateOrder, year_first
from edged.records.errors import BadInput

if TYPE_CHECKING:
    from edged.operations.people_import import Line

_OTHER_NAMES = {
    "group": "groups",
    "card": "cards",
    "from": "valid_from",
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
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add and update people's names, groups, cards and dates from a table."""
    from edged.config.load import load_config
    from edged.operations import people_import
    from edged.operations.calls import call

    loaded, lines = load_config(config), _read(file, dates)
    try:
        done = call(loaded, people_import.import_people, lines, revoke_absent, preview)
    except BadInput as error:
        hint = ", or give --dates day-first or month-first" * str(error).endswith(YEAR_FIRST)
        raise BadInput(f"{file}: nothing was imported: {error}{hint}") from None
    if as_json:
        print_json(done)
        return
    print(f"{len(lines)} people are in the file.")
    for kind, people in done.items():
        if isinstance(people, list) and people:
            print(f"{_TITLES[kind][preview]} ({len(people)}): {', '.join(people)}")
    if done["revoked"] and not preview:
        print_confirmation(loaded, "refuses")


def _read(file: Path, dates: DateOrder | None) -> list["Line"]:
    from edged.evaluation.table import Table
    from edged.operations.people_import import COLUMNS

    meant: dict[str, str] = {"person": "person"}  # the file's own title for each column
    table = Table(file, ["person"])
    for title in filter(None, table.header):
        name = re.sub(r"[\s-]+", "_", title)
        if (name := _OTHER_NAMES.get(name, name)) in ("person", *COLUMNS):
            if meant.setdefault(name, title) != title:
                raise BadInput(f"{file}: {title!r} and {meant[name]!r} mean the same column")
        elif close := difflib.get_close_matches(name, COLUMNS, n=1, cutoff=0.8):
            raise BadInput(f"{file}: unknown column {title!r}; did you mean '{close[0]}'?")
        else:
            print(f"edged: ignoring the column {title!r}", file=sys.stderr)
    lines: list[Line] = []
    for row in table.rows([*meant.values()]):
        cells = {name: row.cells[title] for name, title in meant.items()}
        if dates:
            cells |= {name: year_first(cells[name], dates) for name in _DATES & cells.keys()}
        lines.append((row.line, cells))
    if not lines:
        raise BadInput(f"{file}: it lists nobody")
    return lines
