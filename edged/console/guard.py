"""Every page needs a login, and every change an operator, unless it is listed here."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import abort, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from edged.console.context import ask, context
from edged.operations.accounts import OPERATOR, list_accounts
from edged.records.actor import acting_as

ACTOR_PREFIX = "console:"
MOST_UPLOAD_BYTES = 128 * 1024 * 1024
_FOR_ANYONE = {"static", "login.form", "login.log_in"}
_VIEWERS_MAY_POST = {"login.log_out"}


def guard() -> ResponseReturnValue | None:
    if request.endpoint in _FOR_ANYONE:
        return None
    logins, token = context().logins, session.get("token", "")
    login = logins.session(token, time.monotonic())
    if login is None or ask(list_accounts).get(login.user) != login.account:
        logins.log_out(token)
        return redirect(url_for("login.form"), 303)
    g.user, g.is_operator = login.user, login.account["role"] == OPERATOR
    g.may_edit = g.is_operator and context().config.fleet is None  # the roster
    is_change = request.method not in ("GET", "HEAD") and request.endpoint not in _VIEWERS_MAY_POST
    if (is_change or request.blueprint == "enrol") and not g.is_operator:
        abort(403, "Only an operator may do that.")
    if request.blueprint == "enrol" and not g.may_edit:
        abort(403, "This gate takes its roster from the hub. Enrol there.")
    if request.endpoint == "enrol.upload":
        request.max_content_length = MOST_UPLOAD_BYTES
    return None


def as_user(view: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a view so that the journal says which user caused each event."""

    @wraps(view)
    def acted(**arguments: Any) -> Any:
        with acting_as(ACTOR_PREFIX + g.user if "user" in g else "console"):
            return view(**arguments)

    return acted
