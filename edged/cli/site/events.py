"""Defines `events`, which shows, exports and checks the journal."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from edged.cli.client import call, load_config
from edged.cli.options import ConfigOption, JsonOption
from edged.cli.output import describe, print_json, print_result
from edged.records.errors import BadInput

_PAGE = 5000
_SHOWN = 100


def events(
    last: Annotated[
        int | None, typer.Option(min=0, help="How many entries; 0 for all. By default 100.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a table, by default of them all.")
    ] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check that no entry was edited or removed.")
    ] = False,
    summary: Annotated[
        bool, typer.Option("--summary", help="Count rejects by reason, and agreement with cards.")
    ] = False,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Start of the summary.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the journal of decisions and events, oldest first."""
    from edged.control.client import read
    from edged.operations import events as journal

    loaded = load_config(config)
    if sum(map(bool, [verify, summary or since, csv])) > 1:
        raise BadInput("--verify, --summary and --csv do not go together")
    if summary or since:
        _print_summary(call(loaded, journal.summarise_journal, since), as_json)
        return
    if verify:
        verified = read(loaded, journal.verify_journal)
        fault, expired = verified["fault"], verified["expired"]
        gap = f", after {expired} that expired" if expired else ""
        state = f"broken: {fault}" if fault else f"whole: {verified['entries']} entries{gap}"
        print_result(as_json, verified, f"The journal is {state}.")
        raise typer.Exit(1 if fault else 0)
    head = call(loaded, journal.journal_head)
    last = (0 if csv else _SHOWN) if last is None else last
    messages = (
        message
        for after in range(max(head - last, 0) if last else 0, head, _PAGE)
        for message in call(loaded, journal.read_journal, after, min(after + _PAGE, head))
    )
    if csv:
        journal.write_journal_table(csv, messages)
        print(f"Wrote {csv}.")
    elif as_json:
        print_json(list(messages))
    else:
        for message in messages:
            gate = [message["gate"]] if loaded.hub else []
            print(message["time"], *gate, describe(message), sep="  ")


def _print_summary(summary: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    print(f"{summary['accepted']} accepted, {sum(summary['rejected'].values())} rejected")
    for reason, count in summary["rejected"].items():
        print(f"{count:>8}  {reason}")
    if checked := summary["cards_checked"]:
        agreed = summary["biometrics_agreed"]
        print(f"The biometrics agreed with {agreed} of {checked} cards ({agreed / checked:.0%}).")
