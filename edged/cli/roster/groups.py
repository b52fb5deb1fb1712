"""Defines `group` and `holidays`."""

from typing import Annotated

import typer

from edged.cli.client import call, load_config, print_confirmation
from edged.cli.options import ConfigOption, JsonOption, Many
from edged.cli.output import print_json, print_table

group_app = typer.Typer(help="Say where and when a group's members may enter.")


@group_app.command("set")
def set_group(
    name: str,
    hours: Annotated[
        Many, typer.Option(help="As in 'mon-fri 08:00-18:00'; repeat for more; or 'always'.")
    ] = None,
    gate: Annotated[Many, typer.Option(help="A gate that it opens; repeat; or 'all'.")] = None,
    config: ConfigOption = None,
) -> None:
    """Make a group, or replace its hours or its gates."""
    from edged.operations import groups

    limits = [] if hours == ["always"] else hours or None, [] if gate == ["all"] else gate or None
    loaded = load_config(config)
    print(f"Set group {call(loaded, groups.set_group, name, *limits)}.")
    if undefined := call(loaded, groups.undefined_groups):
        print(f"These groups have members but are not set, so admit nobody: {', '.join(undefined)}")
    print_confirmation(loaded, "applied")


@group_app.command("remove")
def remove_group(name: str, config: ConfigOption = None) -> None:
    """Remove a group that has no members."""
    from edged.operations import groups

    print(f"Removed group {call(load_config(config), groups.remove_group, name)}.")


@group_app.command("list")
def list_groups(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the groups."""
    from edged.operations import groups

    listed = call(load_config(config), groups.list_groups)
    if as_json:
        print_json(listed)
        return
    rows = [
        [each["group"], ", ".join(each["gates"]) or "all", "; ".join(each["hours"]) or "always"]
        for each in listed
    ]
    print_table(["group", "gates", "hours"], rows)


def holidays(
    add: Annotated[Many, typer.Option(metavar="DATE")] = None,
    remove: Annotated[Many, typer.Option(metavar="DATE")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List or change the days on which only a group's 'holiday' hours apply."""
    from edged.operations.groups import set_holidays

    days = call(load_config(config), set_holidays, add or [], remove or [])
    if as_json:
        print_json(days)
    else:
        print(*days or ["There are no holidays."], sep="\n")
