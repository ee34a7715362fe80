"""Users' text stays text in every output format."""

import json

import polars as pl
import pytest

from hashtagdb.cli.output import Destination


@pytest.fixture
def write_output(tmp_path):
    def write(rows, suffix):
        path = tmp_path / f"out.{suffix}"
        Destination.from_options(None, path, []).write(rows)
        return path.read_text(encoding="utf-8")

    return write


def test_table_shows_markup_and_control_characters_literally(write_output):
    table = write_output(pl.DataFrame({"[b]": ["[red]x[/]", "\x1b[2J\u202e", ":smile:"]}), "txt")
    assert table.split()[:1] + table.split()[2:] == [
        "[b]",
        "[red]x[/]",
        r"\x1b[2J\u202e",
        ":smile:",
    ]


def test_table_lists_omitted_columns(write_output):
    table = write_output(pl.DataFrame({f"column_number_{i}": [i] for i in range(30)}), "txt")
    assert "Not shown" in table
    assert all(f"column_number_{i}" in table for i in range(30))


def test_csv_escapes_formulas_and_preserves_numbers(write_output):
    rows = pl.DataFrame({"tag": ["=1+1", "@x", "-2+3", "-5", "plain"], "=n": -1})
    assert write_output(rows, "csv").split() == [
        "tag,'=n",
        "'=1+1,-1",
        "'@x,-1",
        "'-2+3,-1",
        "-5,-1",
        "plain,-1",
    ]


def test_markdown_escapes_markup(write_output):
    rows = pl.DataFrame({"tag": ["a|b\n<i>", "_x_ me_too"], "rho": [0.25, None]})
    assert write_output(rows, "md").splitlines() == [
        "| tag | rho |",
        "| --- | ---: |",
        r"| a\|b \<i\> | 0.25 |",
        r"| \_x\_ me_too |  |",
    ]


@pytest.mark.parametrize("suffix", ["txt", "csv", "md", "json"])
def test_every_format_takes_every_kind_of_column(db, write_output, suffix):
    rows = db.sql(
        "select ['東'] as l, {a: 1} as s, 'ab'::blob as b, interval 1 day as i, 'nan'::double as f,"
        " date '2024-03-01' as d, 1.5 as n, 'x'::enum('x') as e, map {'k': 1} as m, null as z"
    )
    text = write_output(rows, suffix)
    assert "東" in text
    if suffix == "json":
        assert json.loads(text)[0]["s"] == {"a": 1}


def test_json_keeps_sums_numeric_and_formats_unsupported_types(db, write_output):
    rows = db.sql("select sum(2) as n, 1.5 as d, histogram(7) as h, 'infinity'::timestamp as t")
    assert json.loads(write_output(rows, "json")) == [
        {"n": 2, "d": 1.5, "h": '{"7": 1}', "t": "infinity"}
    ]


NESTED_TIMES = """
    select
        ['infinity'::date, '2024-05-01'::date, null] as list,
        array_value('-infinity'::timestamptz) as array,
        {'until': ['infinity'::timestamp], 'n': 1} as struct,
        map {'until': 'infinity'::date} as map
    union all select null, null, null, null
"""


def test_infinite_times_are_formatted_at_any_depth(db, write_output):
    spelt, missing = json.loads(write_output(db.sql(NESTED_TIMES), "json"))
    assert spelt == {
        "list": ["infinity", "2024-05-01", None],
        "array": ["-infinity"],
        "struct": {"until": ["infinity"], "n": 1},
        "map": {"until": "infinity"},
    }
    assert set(missing.values()) == {None}


def test_far_years_and_odd_field_names_are_kept(db, write_output):
    query = """select map {'infinity'::date: 1, '20000-01-01'::date: 2} as keys,
        {'^a$': 'infinity'::date, '*': 1} as fields"""
    assert json.loads(write_output(db.sql(query), "json")) == [
        {"keys": {"infinity": 1, "20000-01-01": 2}, "fields": {"^a$": "infinity", "*": 1}}
    ]


def test_out_of_range_dates_do_not_change_other_columns_or_field_names(db, write_output):
    query = """select
        unnest(['2024-05-01', '0001-01-01 (BC)', null]::date[]) as out_of_range,
        '2024-05-01 12:00:00+00'::timestamptz as in_range,
        {'DATE': 'infinity'::timestamp_ms, 'a DATE, b': 1} as fields"""

    rows = json.loads(write_output(db.sql(query), "json"))

    assert [row["out_of_range"] for row in rows] == ["2024-05-01", "0001-01-01 (BC)", None]
    assert rows[0]["in_range"] == "2024-05-01T12:00:00+00:00"
    assert rows[0]["fields"] == {"DATE": "infinity", "a DATE, b": 1}


def test_list_field_with_regex_like_name_is_preserved(db, write_output):
    assert json.loads(write_output(db.sql("select {'^a$': [1]} as v"), "json")) == [
        {"v": {"^a$": [1]}}
    ]


def test_year_10000_in_local_time_is_formatted(db, write_output):
    db.sql("set timezone = 'Asia/Tokyo'")
    rows = db.sql("select '9999-12-31 23:00:00+00'::timestamptz as until")
    assert "10000-01-01 08:00" in write_output(rows, "json")


@pytest.mark.parametrize("suffix", ["txt", "csv", "md"])
def test_text_formats_support_nested_infinite_times(db, write_output, suffix):
    assert "infinity" in write_output(db.sql(NESTED_TIMES), suffix)
