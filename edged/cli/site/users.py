"""Defines `user`, which says who may log in to the console."""

from typing import Annotated

import typer

from edged.cli.client import call, load_config
from edged.cli.options import ConfigOption, JsonOption, ask_secret
from edged.cli.output import print_result, table
from edged.records.errors import BadInput

user_app = typer.Typer(help="Say who may log in to the console.")
_ROLE_HELP = "An operator may change people and command the door; a viewer may only look."


@user_app.command("add")
def add_user(
    name: str,
    role: Annotated[str, typer.Option(help=_ROLE_HELP)] = "viewer",
    config: ConfigOption = None,
) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    from edged.operations.accounts import add_account, parse_role

    loaded, role = load_config(config), parse_role(role)
    print(f"Added {role} {call(loaded, add_account, name, role, _new_password_hash())}.")
    if loaded.console is None:
        print("To serve the console, add a [console] table to the config.")


@user_app.command("set")
def set_user(
    name: str,
    role: Annotated[str | None, typer.Option(help=_ROLE_HELP)] = None,
    password: Annotated[
        bool, typer.Option("--password", help="Ask for one, or read it from standard input.")
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Change a user's role or password, which logs them out."""
    from edged.operations.accounts import change_account

    if not (role or password):
        raise BadInput("give --role or --password")
    loaded = load_config(config)
    password_hash = _new_password_hash() if password else None
    print(f"Changed {call(loaded, change_account, name, role, password_hash)}.")


@user_app.command("remove")
def remove_user(name: str, config: ConfigOption = None) -> None:
    """Remove a user, which logs them out."""
    from edged.operations.accounts import remove_account

    print(f"Removed {call(load_config(config), remove_account, name)}.")


@user_app.command("list")
def list_users(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the users."""
    from edged.operations.accounts import list_accounts

    accounts = call(load_config(config), list_accounts)
    rows = [[name, account["role"]] for name, account in accounts.items()]
    listed = [{"user": name, "role": role} for name, role in rows]
    print_result(as_json, listed, table(["user", "role"], rows))


def _new_password_hash() -> str:
    try:
        from edged.operations.passwords import hash_password
    except ModuleNotFoundError:
        raise BadInput("console users need edged installed with its `console` extra") from None
    # Spaces stay, since the login form keeps them.
    return hash_password(ask_secret("Password", twice=True, trimmed="\r\n"))
