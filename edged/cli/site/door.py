"""Defines the door commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from edged.cli.client import call, load_config, print_confirmation
from edged.cli.options import ConfigOption, JsonOption
from edged.cli.output import print_json
from edged.records.errors import BadInput, OperatorError
from edged.records.message import parse_gate_id

if TYPE_CHECKING:
    from edged.config.model import Config

GateOption = Annotated[
    str | None, typer.Option("--gate", help="Another gate that trusts this machine's key.")
]
door_app = typer.Typer()
_LOCKDOWN_HELP = "Admit nobody until `edged normal`, even after a restart. At a hub: at every gate."


@door_app.command("hold-open", help="Keep the door unlocked until `edged normal` or a restart.")
@door_app.command("lockdown", help=_LOCKDOWN_HELP)
@door_app.command("unlock", help="Unlock the door once, by a signed command through the broker.")
def command_door(
    context: typer.Context,
    gate: GateOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Sends the door the action that the command is named for."""
    from edged.control.door_command import command_key, command_without_broker, send_command
    from edged.signing.command import Action

    loaded, action = load_config(config), Action(str(context.info_name).replace("-", "_"))
    if loaded.hub and gate is None:
        raise typer.Exit(1 if _order_every_gate(loaded, action, as_json) else 0)
    try:
        gate = parse_gate_id(gate or loaded.gate.id)
    except ValueError as error:
        raise BadInput(str(error)) from None
    try:
        result = send_command(loaded.mqtt, command_key(loaded), gate, action)
    except (OperatorError, ConnectionError):
        is_own = gate == loaded.gate.id
        if not (is_own and (result := command_without_broker(loaded, action) or {})):
            raise
    if as_json:
        print_json(result)
    else:
        print(f"{gate}: {action} {result['result']}", *filter(None, [result["reason"]]), sep=": ")
        if result["reason"] == "hub_lockdown":
            print(
                "The hub ordered this lockdown: run `edged normal` there, without --gate.\n"
                "If the hub is gone, run `edged normal --without-hub` on the gate's controller."
            )
    raise typer.Exit(0 if result["result"] == "done" else 1)


@door_app.command()
def normal(
    context: typer.Context,
    gate: GateOption = None,
    without_hub: Annotated[
        bool,
        typer.Option("--without-hub", help="End the hub's lockdown here, while the hub is gone."),
    ] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """End a lockdown or a hold-open."""
    if without_hub:
        from edged.operations.fleet import leave_hubs_lockdown

        if gate is not None:
            raise BadInput("--without-hub is typed on the gate's own controller, without --gate")
        call(load_config(config), leave_hubs_lockdown)
    command_door(context, gate, config, as_json)


@door_app.command()
def key(config: ConfigOption = None) -> None:
    """Print the public key with which this machine signs door commands."""
    from edged.control.door_command import command_key

    print(command_key(load_config(config)).public)


def _order_every_gate(config: "Config", action: str, as_json: bool) -> list[str]:
    """Orders or ends a lockdown at a hub, and returns the gates that have not confirmed."""
    from edged.operations.fleet import order_lockdown, unconfirmed_gates

    if action not in ("lockdown", "normal"):
        raise BadInput("a hub has no door; name one with --gate")
    call(config, order_lockdown, action == "lockdown")
    if not as_json:
        print(f"Ordered {action} at every gate.")
        return print_confirmation(config, "lockdown")
    waiting = call(config, unconfirmed_gates, "lockdown")
    print_json({"action": action, "unconfirmed": waiting})
    return waiting
