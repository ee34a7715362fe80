"""Reading times, and refusing to guess at them."""

from datetime import date, datetime

import duckdb
import polars as pl
import pytest

from hashtagdb import HashtagDBError
from tests.helpers import fetch_mentions


def build_table(*times):
    return pl.DataFrame({"user": range(len(times)), "tag": "x", "time": times})


def fetch_timestamps(db):
    return [at for *_, at in fetch_mentions(db)]


def test_ways_to_write_one_instant(db):
    spellings = [
        *("2024-03-14T21:30:00Z", "2024-03-14T21:30:00.000Z", "2024-03-14 21:30", "20240314213000"),
        *("2024-03-15T06:30:00+09:00", "2024-03-14 16:30:00 -0500", "2024-03-14 21:30:00 UTC"),
        *("20240314T213000Z", "20240315T0630+0900", "2024-03-15T03+05:30", "2024年3月14日 21:30"),
        *("1710451800", "1710451800.0", "1710451800000", "1710451800000000000"),
        *("Thu Mar 14 21:30:00 +0000 2024", "Thu, 14 Mar 2024 22:30:00 +0100"),
        *("14/03/2024 21:30", "14.03.2024 21:30:00", "2024/3/14 9:30 PM"),
        *("March 14, 2024 at 9:30 pm", "Thu Mar 14 2024 22:30:00 GMT+0100 (Central European Time)"),
        *("March 14th, 2024 21:30", "9:30 PM - 14 Mar 2024", "Mar 14, 2024 · 9:30 PM UTC"),
        "2024-03-14T22:30:00+01:00[Europe/Paris]",
    ]
    db.load(build_table(*spellings))
    assert fetch_timestamps(db) == ["2024-03-14 21:30:00"] * len(spellings)


def test_load_parses_hour_resolution_times(db):
    db.load(build_table("2024031421", "2024-03-14T21Z"))
    assert fetch_timestamps(db) == ["2024-03-14 21:00:00"] * 2


@pytest.mark.parametrize(("other", "read"), [("25/04/2024", "04-03"), ("04/25/2024", "03-04")])
def test_day_month_order_is_inferred_from_other_dates(db, other, read):
    db.load(build_table("03/04/2024", other))
    assert fetch_timestamps(db)[0] == f"2024-{read} 00:00:00"


@pytest.mark.parametrize("pattern", ["3/{}/24", "{}/03/24", "{}-Mar-24", "{}.03.24"])
def test_two_digit_years_as_spreadsheets_write_them(db, pattern):
    db.load(build_table(*(pattern.format(day) + " 9:30" for day in (4, 14))))
    assert fetch_timestamps(db) == ["2024-03-04 09:30:00", "2024-03-14 09:30:00"]


@pytest.mark.parametrize(
    "times",
    [
        *(["03/04/2024"], ["25/04/2024", "04/25/2024"], ["3/4/24"], ["24-Mar-14"]),
        *(["Wed 03/04/2024"], ["10:00 03/04/2024"], ["24/03/14", "24/03/15"]),
        ["23/03/01", "24/03/01"],
        *(["2024-04-03 10:00 CST"], [1, 2, 3], [45365.5]),
    ],
)
def test_ambiguous_times_are_never_guessed(db, times):
    with pytest.raises(HashtagDBError, match="--time-format"):
        db.load(build_table(*times))


@pytest.mark.parametrize(
    ("time", "options"),
    [
        ("03/04/24 10h", {"time_format": "%d/%m/%y %Hh", "timezone": "Europe/Paris"}),
        (45385.375, {"time_format": "excel", "timezone": "+01:00"}),
        ("2024-04-03 13:30", {"timezone": "UTC+5:30"}),
        ("2024-04-03 00:00", {"timezone": "-0800"}),
    ],
)
def test_time_format_and_timezone_settle_them(db, time, options):
    db.load(build_table(time), **options)
    assert fetch_timestamps(db) == ["2024-04-03 08:00:00"]


def test_time_format_does_not_affect_iso_follow_dates(db):
    graph = pl.DataFrame({"follower": [1], "followee": 2, "since": "2023-04-03"})
    db.load(build_table("03/04/2024"), graph, time_format="%m/%d/%Y")
    assert fetch_timestamps(db) == ["2024-03-04 00:00:00"]
    assert db.sql("select since::date from follows").item() == date(2023, 4, 3)


@pytest.mark.parametrize("write", [str, date.fromisoformat, datetime.fromisoformat])
@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Seoul"])
def test_date_only_values_are_independent_of_time_zone(db, write, zone):
    days = ["2024-03-31", "2024-04-01"]
    db.load(build_table(*map(write, days)), timezone=zone)
    assert fetch_timestamps(db) == [f"{day} 00:00:00" for day in days]


@pytest.mark.parametrize(
    "options",
    [{"timezone": "BST"}, {"timezone": "EST"}, {"time_format": "%s"}, {"time_format": "d"}],
)
def test_error_names_invalid_time_zone_or_format(db, options):
    [given] = options.values()
    with pytest.raises(HashtagDBError, match=f"'{given}'.*such as"):
        db.load(build_table("2024-03-01"), **options)


@pytest.mark.parametrize(
    "time", ["'infinity'::timestamp", "date '0000-01-01'", "'-infinity'::timestamptz"]
)
def test_placeholder_times_are_rejected(db, time):
    with duckdb.connect() as other:
        rows = other.sql(f"select 1 as user, 'x' as tag, unnest([{time}, '2024-03-01']) as time")
        assert db.load(rows, timezone="Asia/Seoul").select("added", "rejected").row(0) == (1, 1)
