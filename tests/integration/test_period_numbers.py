"""Data whose times are period numbers is asked about, and answers, in those numbers."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import START, convert_delay_to_seconds, run_cli


@pytest.fixture(scope="module")
def waves_path(tmp_path_factory, demo_dataset):
    """The demo, with its 30 days numbered from 1."""
    path = tmp_path_factory.mktemp("waves") / "waves.duckdb"
    numbered = demo_dataset[0].with_columns(
        posted_at=(pl.col("posted_at") - START).dt.total_days() + 1
    )
    with hashtagdb.connect(path) as db:
        db.load(numbered, demo_dataset[1], time_format="period")
    return path


@pytest.fixture
def waves(waves_path):
    with hashtagdb.connect(waves_path) as db:
        yield db


def test_instants_and_lengths_are_numbers(waves):
    ranking = convert_delay_to_seconds(waves.rank(since=21, until="31", step=2))
    posts = "select count(*) from mentions where epoch(posted_at) / 86400 between 21 and 30"
    assert waves.rank(since=21, min_users=1)["posts"].sum() == waves.sql(posts).item()
    assert_frame_equal(waves.sql("from spread(last := 10, until := 31, step := '2d')"), ranking)
    assert waves.memes(min_posts=1, response_window=2)["response_window"][0] == "2d"


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [({"since": 40}, "from period 1 to 30"), ({"since": 5, "until": 0}, r"until \(period 0\)")],
)
def test_empty_period_error_uses_period_numbers(waves, options, expected_message):
    with pytest.raises(HashtagDBError, match=expected_message):
        waves.rank(**options)


@pytest.mark.parametrize("name", ["since", "until", "last", "step"])
def test_real_times_take_no_bare_number(demo_database, name):
    with pytest.raises(HashtagDBError, match=f"{name} .*2024"):
        demo_database.rank(**{name: 2024})


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("rank --until 11", "Period: periods 1 to 10\n"),
        ("explain one_big_account", "Chance of adopting per period"),
        ("transmissions spread_slowly --since 13", "period 13 "),
        ("memes --min-posts 1", "periods 1 to 30"),
        ("trend", "3 rankings, each of the last 10 periods"),
    ],
)
def test_terminal_output_has_no_dates(waves_path, arguments, expected):
    name, *rest = arguments.split()
    result = run_cli(name, waves_path, *rest, check=True)
    assert expected in result.stderr + result.stdout
    assert "1970" not in result.stderr + result.stdout


def test_report_has_no_dates(waves):
    report = waves.report(tags="one_big_account")
    assert "periods 1 to 30" in report.html
    assert "1970-" not in report.html.partition('<script type="module">')[0]
