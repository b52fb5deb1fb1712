from datetime import datetime

import pytest

from edged.records.dates import DateOrder, parse_end, parse_moment, parse_start, year_first
from edged.records.errors import BadInput


@pytest.mark.parametrize(
    "day",
    [
        *("2027-01-31", "2027/1/31", "2027.01.31", "20270131", "31/01/2027", "1/31/2027"),
        *("31.01.2027", "31. 1. 2027", "31 Jan 2027", "31-JAN-2027", "January 31, 2027"),
    ],
)
def test_a_date_with_one_meaning_is_taken_in_any_spelling(day):
    assert parse_moment(day) == datetime(2027, 1, 31)
    assert parse_moment(day, is_end=True) == datetime(2027, 2, 1)
    for clock in (" 17:30", "T17:30:00", ", 5:30 pm", " 5:30:00\u202fPM"):
        assert parse_moment(day + clock) == datetime(2027, 1, 31, 17, 30)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("01/02/2027", "could be 2027-01-02 or 2027-02-01"),
        ("1.2.2027 8:00", "could be"),
        ("31/01/27", "should be a date"),
        ("27-01-31", "should be a date"),
        ("2027-31-01", "should be a date"),
        ("2027-02-30", "should be a date"),
        ("46390", "should be a date"),
        ("2027-01-31 25:00", "17:30"),
        ("2027-01-31 10:00+01:00", "zone"),
    ],
)
def test_no_date_is_guessed(typed, cause):
    with pytest.raises(BadInput, match=cause):
        parse_moment(typed)


def test_a_stated_order_settles_it_and_is_held_to():
    assert parse_moment(year_first("01/02/2027 8:00", DateOrder.DAY_FIRST)).month == 2
    assert parse_moment(year_first("01/02/2027", DateOrder.MONTH_FIRST)).month == 1
    with pytest.raises(BadInput):
        parse_moment(year_first("01/31/2027", DateOrder.DAY_FIRST))


@pytest.mark.parametrize(
    "typed",
    ["9999-12-31", "31/12/9999", "1/2/9999", "99991231", "9999-12-31T23:59:59Z", "31-DEC-4712"],
)
def test_a_date_that_stands_for_no_end_is_none(typed):
    assert parse_end(typed) is None


def test_the_wrong_extreme_never_lifts_a_limit():
    assert parse_start("1900-01-01") is parse_start("0001-01-01 00:00") is None
    assert parse_end("2099-12-31") == datetime(2100, 1, 1)
    for parse, typed in (parse_start, "9999-12-31"), (parse_end, "0001-01-01"):
        with pytest.raises(BadInput, match="from 1970 to 9998"):
            parse(typed)
