from datetime import UTC, datetime

import pytest

from tracker.config.input import InputConfig
from tracker.errors import RecordError
from tracker.files.times import AmbiguousDateError, TimeParser

TIME = datetime(2014, 7, 17, 15, 42, tzinfo=UTC)


def parse(value, **settings):
    return TimeParser(InputConfig(**settings)).parse(value)


@pytest.mark.parametrize(
    "value",
    [
        "2014-07-17T15:42:00Z",
        " 2014-07-17 15:42 ",
        "2014-07-17T21:12:00+0530",
        "2014-07-17 15:42:00 UTC",
        "2014/07/17 15:42:00",
        "20140717154200",
        "17/07/2014 15:42",
        "7/17/14 3:42 PM",
        "17.7.2014 15.42",
        "17-07-2014 17:42:00 +02:00",
        "17-Jul-14 15:42",
        "July 17, 2014 at 3:42pm",
        "Thu, 17 Jul 2014 11:42:00 EDT",
        "Thu Jul 17 15:42:00 +0000 2014",
        "Thu Jul 17 2014 17:42:00 GMT+0200 (Central European Summer Time)",
        "41837.6541666667",
        1405611720,
        "1405611720.0",
        1405611720000,
        1405611720000000000,
    ],
)
def test_spellings_of_one_time(value):
    assert parse(value) == TIME


@pytest.mark.parametrize("value", ["soon", "15:42", "July 17", "2014-13-45", "17 Jul 2014 15:42 XYZ", 1e300, True, []])
def test_what_is_no_whole_time_is_refused(value):
    with pytest.raises(RecordError, match="can't read the time"):
        parse(value)


def test_an_ambiguous_date_needs_the_setting():
    with pytest.raises(AmbiguousDateError, match=r"03/04/2014.*input\.date_order"):
        parse("03/04/2014")
    assert parse("03/04/2014", date_order="day-first").month == parse("03.04.2014").month == 4
    assert parse("03/04/2014", date_order="month-first").month == 3


def test_a_time_without_a_zone_is_in_the_configured_one():
    assert parse("2014-07-17 18:42", timezone="Europe/Helsinki") == TIME
