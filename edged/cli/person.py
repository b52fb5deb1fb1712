from typing import Annotated, cast

import typer

from edged.cli.confirmation import print_confirmation
from edged.cli.options import ConfigOption, ConsentOption, Many, PersonArgument, ask_secret

person_app = typer.Typer(help="Add a person without biometrics, or change anyone's rights.")


@person_app.command("add", help="Add someone who has no biometrics yet, such as a visitor.")
@person_app.command("set", help="Change what is given and keep the rest. 'none' clears a value.")
def set_person(
    context: typer.Context,
    person: PersonArgument,
    name: Annotated[str | None, typer.Option(help="A display name; never published.")] = None,
    group: Annotated[Many, typer.Option(help="A group to join.")] = None,
    leave: Annotated[Many, typer.Option(help="A group to leave.")] = None,
    card: Annotated[Many, typer.Option(help="FACILITY:NUMBER, a number or a hex serial.")] = None,
    remove_card: Annotated[Many, typer.Option(help="A card to withdraw.")] = None,
    pin: Annotated[
        bool, typer.Option("--pin", help="Ask for a PIN, or read it from standard input.")
    ] = False,
    factors: Annotated[
        str | None, typer.Option(help="biometric, card+biometric, card+pin, card or pin.")
    ] = None,
    valid_from: Annotated[str | None, typer.Option("--from", metavar="DATE[ TIME]")] = None,
    valid_until: Annotated[str | None, typer.Option("--until", metavar="DATE[ TIME]")] = None,
    consent: ConsentOption = None,
    config: ConfigOption = None,
) -> None:
    from edged.config.load import load_config
    from edged.control.client import call
    from edged.operations.rights import Rights, set_rights

    loaded = load_config(config)
    typed = {
        "name": name,
        "join": group,
        "leave": leave,
        "add_cards": card,
        "remove_cards": remove_card,
        "pin": ask_secret("PIN") if pin else None,
        "factors": factors,
        "valid_from": valid_from,
        "valid_until": valid_until,
        "consent": consent,
    }
    rights = cast(Rights, {key: value for key, value in typed.items() if value is not None})
    is_new = context.info_name == "add"
    print(f"{'Added' if is_new else 'Changed'} {call(loaded, set_rights, person, rights, is_new)}.")
    if not is_new:
        print_confirmation(loaded, "applied")


def reset_passback(
    person: Annotated[str | None, typer.Argument(help="Leave out for everyone.")] = None,
    config: ConfigOption = None,
) -> None:
    """Forget where someone last passed, so that anti-passback lets them through."""
    from edged.config.load import load_config
    from edged.control.client import call
    from edged.operations import rights

    call(load_config(config), rights.reset_passback, person)
    print(f"Reset anti-passback for {person or 'everyone'}.")
