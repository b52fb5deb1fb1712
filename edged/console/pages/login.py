"""Logs users in and out."""

import time

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from edged.console.context import ask, context
from edged.console.logins import FROM_AN_ADDRESS, SlowDown
from edged.operations.accounts import list_accounts, note_action, user_name

pages = Blueprint("login", __name__)


@pages.get("/login")
def form() -> str:
    return render_template("login.html", has_users=bool(ask(list_accounts)))


@pages.post("/login")
def log_in() -> ResponseReturnValue:
    user, address = user_name(request.form["user"]), request.remote_addr or ""
    accounts, password = ask(list_accounts), request.form["password"]
    try:
        token = context().logins.log_in(user, password, address, accounts, time.monotonic())
    except SlowDown:
        g.refusals = [f"Too many failed logins. Wait {FROM_AN_ADDRESS[1]} seconds."]
        return form(), 429
    # An unknown name may be a password, typed in the wrong field.
    known = user if user in accounts else None
    ask(note_action, "login" if token else "login_failed", user=known, address=address)
    if token is None:
        g.refusals = ["The name or the password is wrong."]
        return form(), 400
    session.clear()
    session["token"] = token
    return redirect(url_for("live.lane"), 303)


@pages.post("/logout")
def log_out() -> ResponseReturnValue:
    context().logins.log_out(session["token"])
    context().drafts.drop(g.user)
    session.clear()
    return redirect(url_for("login.form"), 303)
