from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from edged.access.rules import AccessContext, Passback, ZoneCrossing, passback, refusal
from edged.access.settings import PassbackSettings
from edged.records.dates import parse_moment
from edged.records.errors import BadInput
from edged.records.group import Group, parse_span
from edged.records.person import Person, parse_card

GROUPS = {
    "day": Group("day", (parse_span("Mon-Fri 8:00-18:00"),)),
    "night": Group("night", (parse_span("friday, holidays 22:00–06:00"),)),
    "south": Group("south", gates=("south",)),
}
GOOD_FRIDAY = date(2027, 3, 26)


def reason(local, in_fleet=False, **person):
    local = datetime.fromisoformat(local) if isinstance(local, str) else local
    access_context = AccessContext("north", local, GROUPS, {GOOD_FRIDAY}, in_fleet=in_fleet)
    return refusal(Person("p", **person), access_context)


@pytest.mark.parametrize(
    ("group", "local", "may_enter"),
    [
        ("day", "2027-03-01 07:59", False),
        ("day", "2027-03-01 08:00", True),
        ("day", "2027-03-01 17:59:59", True),
        ("day", "2027-03-01 18:00", False),
        ("day", "2027-03-06 12:00", False),
        ("day", "2027-03-26 12:00", False),
        ("night", "2027-03-05 05:00", False),
        ("night", "2027-03-05 23:00", True),
        ("night", "2027-03-06 05:59", True),
        ("night", "2027-03-06 23:00", False),
        ("night", "2027-03-27 01:00", True),
    ],
)
def test_hours_cross_midnight_and_give_way_to_holidays(group, local, may_enter):
    assert reason(local, groups=(group,)) == (None if may_enter else "outside_schedule")


def test_hours_follow_daylight_saving():
    def at_half_past_six_utc(day):
        local = datetime(2027, 3, day, 6, 30, tzinfo=UTC).astimezone(ZoneInfo("Europe/Berlin"))
        return reason(local.replace(tzinfo=None), groups=("day",))

    assert (at_half_past_six_utc(23), at_half_past_six_utc(30)) == ("outside_schedule", None)


def test_validity_includes_the_whole_of_its_last_day():
    dates = {
        "valid_from": parse_moment("2027-03-01 9:30"),
        "valid_until": parse_moment("2027-03-02", is_end=True),
    }
    assert reason("2027-03-01 09:29", **dates) == "not_yet_valid"
    assert reason("2027-03-02 23:59", **dates) is None
    assert reason("2027-03-03 00:00", **dates) == "expired"


def test_an_untrusted_clock_grants_only_unlimited_rights():
    assert reason(None) is None
    assert reason(None, groups=("day", "everywhere")) is None
    assert reason(None, groups=("day",)) == "clock_untrusted"
    assert reason(None, valid_until=datetime(2099, 1, 1)) == "clock_untrusted"


def test_a_mistyped_group_admits_nobody_once_groups_are_defined():
    assert reason(None, groups=("Day",)) == "no_access"
    assert refusal(Person("p", groups=("Day",)), AccessContext("north", None)) is None


def test_a_fleet_admits_only_through_a_group_of_this_gate():
    assert reason(None, in_fleet=True) == "no_access"
    assert reason(None, in_fleet=True, groups=("south", "undefined")) == "no_access"
    assert reason(None, in_fleet=True, groups=("everywhere",)) is None


def test_passback_refuses_only_on_a_state_that_is_fresh():
    settings, now = PassbackSettings(zone="lab", direction="in"), datetime.now(UTC)
    inside = ZoneCrossing("in", now - timedelta(hours=1))
    assert passback(settings, inside, now, True) is Passback.VIOLATED
    assert passback(settings, ZoneCrossing("out", inside.time), now, True) is Passback.CLEAR
    assert passback(settings, inside, now, False) is Passback.SUSPECTED
    assert passback(settings, inside, None, True) is Passback.SUSPECTED
    assert passback(settings, inside, now + timedelta(days=1), True) is Passback.SUSPECTED


@pytest.mark.parametrize(
    ("parse", "typed"),
    [
        (parse_span, "mon 9:00-25:00"),
        (parse_span, "mon 09:00-09:00"),
        (parse_span, "t 09:00-10:00"),
        (parse_span, "mon 9am-5pm"),
        (parse_moment, "01/02/2027"),
        (parse_moment, "2027-02-01T10:00Z"),
        (parse_card, "1.23E+11"),
        (parse_card, ""),
    ],
)
def test_what_could_mean_two_things_is_refused(parse, typed):
    with pytest.raises(BadInput):
        parse(typed)


def test_a_card_has_one_spelling():
    assert {parse_card(t) for t in ("123:04567", "0123,4567", " 123 - 4567 ")} == {"123:4567"}
    assert {parse_card(t) for t in ("04:a2:1b:ff", "04A21BFF", "04 A2 1B FF")} == {"4A21BFF"}
