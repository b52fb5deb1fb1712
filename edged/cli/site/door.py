"""Defines the door commands."""

from pathlib import Path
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


def unlock(
    gate: GateOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Unlock the door once, by a signed command through the broker."""
    _command("unlock", gate, config, as_json)


def lockdown(
    gate: GateOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Admit nobody until `edged normal`, even after a restart. At a hub: at every gate."""
    _command("lockdown", gate, config, as_json)


def hold_open(
    gate: GateOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Keep the door unlocked until `edged normal` or a restart."""
    _command("hold_open", gate, config, as_json)


def normal(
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
    _command("normal", gate, config, as_json)


def key(config: ConfigOption = None) -> None:
    """Print the public key with which this machine signs door commands."""
    from edged.control.door_command import command_key

    print(command_key(load_config(config)).public)


def _command(action: str, gate: str | None, config: Path | None, as_json: bool) -> None:
    from edged.control.door_command import command_key, command_without_broker, send_command
    from edged.signing.command import Action

    loaded = load_config(config)
    if loaded.hub and gate is None:
        raise typer.Exit(1 if _order_every_gate(loaded, action, as_json) else 0)
    try:
        gate = parse_gate_id(gate or loaded.gate.id)
    except ValueError as error:
        raise BadInput(str(error)) from None
    try:
        result = send_command(loaded.mqtt, command_key(loaded), gate, Action(action))
    except (OperatorError, ConnectionError):
        is_own = gate == loaded.gate.id
        if not (is_own and (result := command_without_broker(loaded, Action(action)) or {})):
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
