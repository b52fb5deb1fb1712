"""Defines the arguments that several commands take."""

import getpass
import sys
from pathlib import Path
from typing import Annotated

import typer

from edged.records.errors import BadInput

Many = list[str] | None  # an option that may be repeated
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", envvar="EDGED_CONFIG", metavar="FILE", help="The edged.toml to use."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
ConsentOption = Annotated[
    str | None, typer.Option(metavar="HOW", help="Record their consent, as in 'form 2027-014'.")
]


def ask_secret(what: str, twice: bool = False, trimmed: str | None = None) -> str:
    """Reads a secret, which as an argument would show in the history and the process list.

    `trimmed` are the characters dropped from its ends; by default any white space.
    """
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip(trimmed)
    secret = getpass.getpass(f"{what}: ").strip(trimmed)
    if twice and secret != getpass.getpass("Again: ").strip(trimmed):
        raise BadInput("the two did not match")
    return secret
