from flask import Blueprint, render_template, request

from edged.console.context import ask, showing_refusal
from edged.console.guard import ACTOR_PREFIX
from edged.operations.search import Found, find_entries

pages = Blueprint("events", __name__)

PAGE_ROWS = 50
KINDS = {
    "Admitted": {"decision": "accept"},
    "Refused": {"decision": "reject"},
    "Door and system": {"topic": "event"},
    "Operators' actions": {"by": f"{ACTOR_PREFIX}*"},
}
_FILTERS = ("what", "person", "gate", "since", "until")


@pages.get("/events")
def listing() -> str:
    found: list[Found] = []
    with showing_refusal():
        found = ask(find_entries, _wanted(), request.args.get("before", type=int), PAGE_ROWS + 1)
    filters = {key: request.args[key] for key in ("kind", *_FILTERS) if request.args.get(key)}
    return render_template(
        "events.html",
        entries=found[:PAGE_ROWS],
        more=len(found) > PAGE_ROWS,
        kinds=KINDS,
        filters=filters,
    )


def _wanted() -> dict[str, str]:
    typed = {key: text for key in _FILTERS if (text := request.args.get(key, "").strip())}
    return typed | KINDS.get(request.args.get("kind", ""), {})
