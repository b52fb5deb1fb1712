"""Defines `import-people`."""

from pathlib import Path
from typing import Annotated

import typer

from edged.cli.client import call, load_config, print_confirmation
from edged.cli.options import ConfigOption, JsonOption, Many
from edged.cli.output import print_json
from edged.records.dates import YEAR_FIRST, DateOrder
from edged.records.errors import OperatorError, error_of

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
        Many, typer.Option("--map", metavar="TITLE=COLUMN", help="As in 'End Date=valid_until'.")
    ] = None,
    ignore: Annotated[Many, typer.Option(metavar="TITLE", help="A column to leave unread.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add and update people's names, groups, cards and dates from a table."""
    from edged.operations import people_import

    loaded = load_config(config)
    lines = people_import.read_lines(file, dates, maps or [], ignore or [])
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
