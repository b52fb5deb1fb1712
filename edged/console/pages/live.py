import time

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from edged.console.context import ask, context, done, showing_refusal
from edged.console.wording import DOOR_REFUSALS
from edged.operations.present import command_own_door, present_state
from edged.operations.search import find_entries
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
    return render_template(
        "live.html",
        state=ask(present_state),
        previews=context().previews.newest(context().config),
        recent=ask(find_entries, {"topic": "decision"}, None, RECENT),
        drawn_s=time.monotonic(),
    )


@pages.post("/door")
def command() -> ResponseReturnValue:
    with showing_refusal():
        action, now_s = request.form["action"], time.monotonic()
        if action not in _DONE:
            raise BadInput(f"unknown action {action!r}")
        age_s = now_s - request.form.get("drawn_s", 0.0, type=float)
        if action != Action.LOCKDOWN and not 0 <= age_s <= PAGE_LIFE_S:
            raise BadInput("the page was out of date, so nothing was done; try again")
        if refusal := ask(command_own_door, action, now_s):
            raise BadInput(f"refused: {DOOR_REFUSALS.get(refusal, refusal)}")
        return done(_DONE[Action(action)], "live.lane")
    return lane(), 400
