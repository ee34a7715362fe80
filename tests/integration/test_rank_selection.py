"""The options `verdict` and `sort` of `rank`."""

import io

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hashtagdb
from hashtagdb import HashtagDBError
from hashtagdb.spread import formatting
from hashtagdb.spread.columns import convert_delay_to_duration
from hashtagdb.spread.options import VERDICT_ORDER
from tests.helpers import run_cli


@pytest.fixture(scope="module")
def database(ranked_file):
    with hashtagdb.connect(ranked_file, read_only=True) as db:
        yield db


def test_verdict_filters_stored_run_before_top(database):
    expected = database.rank().filter(pl.col("verdict").is_in(["external", "community"]))
    assert len(expected) > 2
    assert_frame_equal(database.rank(verdict=["External", "community"], top=2), expected.head(2))
    assert database.last_run.reused
    assert database.rank(verdict=[]).is_empty()


@pytest.mark.parametrize(
    ("column", "is_descending"),
    [("users", True), ("rho", True), ("tag", False), ("q_value", False), ("median_delay", False)],
)
def test_sort_orders_rows_before_top_with_nulls_last(database, column, is_descending):
    ranking = database.rank()
    values = sorted(ranking[column].drop_nulls(), reverse=is_descending)
    rows = database.rank(sort=column)
    assert rows[column].to_list() == values + [None] * ranking[column].null_count()
    assert_frame_equal(rows.sort("rank"), ranking)
    assert_frame_equal(database.rank(sort=column, top=3), rows.head(3))
    assert database.last_run.reused


def test_sort_by_verdict_puts_spreading_verdicts_first(database):
    verdicts = database.rank(sort="verdict")["verdict"].unique(maintain_order=True)
    assert verdicts.to_list() == [*VERDICT_ORDER] == [*formatting.VERDICTS]


def test_macro_and_command_select_same_rows_as_method(database, ranked_database_path):
    expected = database.rank(verdict=["viral", "external"], sort="users", top=4)["rank", "tag"]
    query = "from spread(verdict := ['viral', 'external'], sort := 'users', top := 4)"
    assert_frame_equal(database.sql(query)["rank", "tag"], expected)
    assert database.sql("from spread(verdict := 'broadcast')")["tag"].item() == "one_big_account"
    options = ["--verdict", "viral,external", "--sort", "users", "--top", 4]
    output = run_cli("rank", ranked_database_path, *options, "--format", "csv").stdout
    assert pl.read_csv(io.StringIO(output))["rank", "tag"].rows() == expected.rows()


def test_macro_keeps_released_argument_positions(database):
    """`top` is the 14th argument of `spread` in version 0.2.0."""
    assert len(database.sql(f"from spread({'null, ' * 13} 2)")) == 2


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"verdict": "virl"}, "Unknown verdict 'virl'. Choose viral, broadcast, .* or external"),
        ({"sort": "speed"}, "Unknown sort 'speed'. Choose rank, tag, verdict, rho, "),
        ({"verdict": "viral", "paper": True}, "paper gives no verdicts"),
    ],
)
def test_rank_rejects_invalid_selection(database, options, expected_message):
    with pytest.raises(HashtagDBError, match=expected_message):
        database.rank(**options)


def test_summary_counts_unranked_rows_separately(demo_path):
    options = ["--tags", "spread_fast,barely_used", "--min-users", 10**6]
    result = run_cli("rank", demo_path, *options, check=True)
    assert "Showing 0 of 0 ranked tags, and 2 too small to rank." in result.stderr


def test_table_omits_columns_that_are_null_in_every_row(ranked_database_path, monkeypatch):
    def get_terms(*options):
        table, legend = run_cli("rank", ranked_database_path, *options).stdout.split("\n\n")
        return {*table.splitlines()[0].split()}, {line.split()[0] for line in legend.splitlines()}

    for terms in get_terms("--verdict", "external"):
        assert terms & {"ρ", "delay", "reposts"} == {"ρ"}
    # An edited run in the file would be recomputed, so replace the columns in the result.
    nulls = dict.fromkeys(("rho", "rho_low"), pl.lit(None, pl.Float64))
    monkeypatch.setattr(
        "hashtagdb.spread.rank.convert_delay_to_duration",
        lambda rows: convert_delay_to_duration(rows).with_columns(**nulls, repost_share=0.5),
    )
    for terms in get_terms():
        assert terms & {"ρ", "delay", "reposts"} == {"delay", "reposts"}
    assert "No tags" in run_cli("rank", ranked_database_path, "--min-users", 10**6).stdout
