"""Serves the page of groups and holidays."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from edged.console.context import ask, done, look_up, showing_refusal
from edged.operations.groups import list_groups, remove_group, set_group, set_holidays
from edged.records.errors import BadInput
from edged.records.person import parse_id

pages = Blueprint("groups", __name__)


@pages.get("/groups")
def listing() -> str:
    holidays = ask(set_holidays, [], [])
    return render_template("groups.html", groups=look_up(list_groups), holidays=holidays)


@pages.post("/groups")
def change() -> ResponseReturnValue:
    form = request.form
    with showing_refusal():
        name = parse_id(form["group"], "group")
        if "remove" in form:
            return done(f"Removed {ask(remove_group, name)}.", "groups.listing")
        if "is_new" in form and any(each["group"] == name for each in look_up(list_groups)):
            raise BadInput(f"there is a group called {name} already")
        hours = [line for line in form["hours"].splitlines() if line.strip()]
        gates = form["gates"].replace(",", " ").split()
        return done(f"Saved {ask(set_group, name, hours, gates)}.", "groups.listing")
    return listing(), 400


@pages.post("/holidays")
def holidays() -> ResponseReturnValue:
    with showing_refusal():
        ask(set_holidays, request.form.getlist("add"), request.form.getlist("remove"))
        return done("Saved the holidays.", "groups.listing")
    return listing(), 400
