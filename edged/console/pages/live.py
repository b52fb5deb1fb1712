"""Serves the live view of a gate or a fleet, with its door commands."""

import time

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from edged.console.context import ask, context, done, look_up, showing_refusal
from edged.console.wording import DOOR_REFUSALS
from edged.control.door_command import command_key, send_command
from edged.operations.accounts import note_action
from edged.operations.events import find_entries
from edged.operations.fleet import fleet_status, order_lockdown
from edged.operations.status import command_own_door, present_state
from edged.records.errors import BadInput
from edged.signing.command import Action

pages = Blueprint("live", __name__)

RECENT = 7
# A request held up on the way must not open a door later. An open page renews itself.
PAGE_LIFE_S = 10
_DONE = {
    Action.UNLOCK: "Unlocked once.",
    Action.LOCKDOWN: "Lockdown has begun.",
    Action.HOLD_OPEN: "The door is held open.",
    Action.NORMAL: "Back to normal.",
}


@pages.get("/")
def lane() -> str:
    config = context().config
    shown = {
        "recent": look_up(find_entries, {"topic": "decision"}, None, RECENT),
        "drawn_s": time.monotonic(),
    }
    if config.hub:
        return render_template("fleet.html", fleet=ask(fleet_status), **shown)
    previews = context().previews.newest(config)
    return render_template("live.html", state=ask(present_state), previews=previews, **shown)


@pages.post("/door")
def command() -> ResponseReturnValue:
    with showing_refusal():
        if request.form["action"] not in _DONE:
            raise BadInput("unknown action")
        action, now_s = Action(request.form["action"]), time.monotonic()
        age_s = now_s - request.form.get("drawn_s", 0.0, type=float)
        if action is not Action.LOCKDOWN and not 0 <= age_s <= PAGE_LIFE_S:
            raise BadInput("the page was out of date, so nothing was done; try again")
        form = request.form.get("drawn_s"), request.args.get("gate")
        if action is Action.UNLOCK and not context().unlocks.is_first(form):
            raise BadInput("that unlock was already sent")
        if not context().config.hub:
            refusal = ask(command_own_door, str(action), now_s)
        elif gate := request.args.get("gate"):
            refusal = _send(gate, action)
        elif action in (Action.LOCKDOWN, Action.NORMAL):
            ask(order_lockdown, action is Action.LOCKDOWN)
            return done(_DONE[action], "live.lane", awaits="lockdown")
        else:
            refusal = "no_door"
        if refusal:
            raise BadInput(f"refused: {DOOR_REFUSALS.get(refusal, refusal)}")
        return done(_DONE[action], "live.lane")
    return lane(), 400


def _send(gate: str, action: Action) -> str | None:
    """Commands a gate, which journals that as the hub's; the hub's own entry names the user."""
    config = context().config
    if all(each["gate"] != gate for each in ask(fleet_status)["gates"]):
        raise BadInput(f"unknown gate {gate!r}")
    ask(note_action, "command_sent", action=str(action), at_gate=gate)
    result = send_command(config.mqtt, command_key(config), gate, action)
    return None if result["result"] == "done" else str(result["reason"])
