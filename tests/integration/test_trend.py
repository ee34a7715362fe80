"""`trend`."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hashtagdb
from hashtagdb import HashtagDBError
from hashtagdb.simulation import cascades
from hashtagdb.simulation.network import Network
from tests.helpers import build_follows, build_posts, get_timestamp, run_cli
from tests.integration.test_cli import AT_80_COLUMNS


@pytest.fixture(scope="module")
def changing_rate_path(tmp_path_factory):
    """Two fortnights, in which each tag is passed on with its own two chances."""
    rng = np.random.default_rng(0)
    network = Network.generate_graph(rng, 6000)
    chances = {"rising": (0.03, 0.08), "falling": (0.08, 0.02), "late": (0, 0.045)}
    chances |= {"early": (0.05, 0), "never": (0, 0)}
    fortnights = [
        cascades.build_posts(
            {tag: cascades.simulate_cascade(rng, network, seeds, pair[half], 0.05)}
        )
        for tag, pair in chances.items()
        for half in (0, 1)
        for seeds in [
            cascades.sample_adopters(rng, network.activity, 14 * half + rng.uniform(0, 13, 250))
        ]
    ]
    path = tmp_path_factory.mktemp("trend") / "study.duckdb"
    with hashtagdb.connect(path) as db:
        db.load(pl.concat(fortnights), network.list_follows())
    return path


def test_trend_detects_simulated_changes(changing_rate_path):
    with hashtagdb.connect(changing_rate_path) as db:
        rows = db.trend("14d", until=get_timestamp(28))
        top = db.trend("14d", until=get_timestamp(28), top=1)
    before, after = rows.partition_by("period_end")
    assert before["change"].count() == 0
    assert dict(after["tag", "change"].rows()) == {
        "rising": "rose",
        "late": "new",
        "falling": "fell",
        "early": "gone",
        "never": None,
    }
    assert dict(after["tag", "previous_rank"].rows()) == dict(before["tag", "rank"].rows())
    assert top["tag"].to_list() == ["falling", "rising", "falling"]


def test_trend_table_describes_changes(changing_rate_path):
    arguments = ["--period", "14d", "--until", "2024-03-29"]
    shown = run_cli("trend", changing_rate_path, *arguments, env=AT_80_COLUMNS).stdout
    assert "1 new, 1 rose, 1 fell, 1 gone" in shown
    assert [line.split()[:4] for line in shown.splitlines() if "rising" in line] == [
        ["1", "▲", "2", "rising"]
    ]
    assert "never" not in shown


@pytest.mark.parametrize("options", [{}, {"paper": True, "model": "ipsi+s"}])
def test_newest_period_matches_rank_with_last(demo_database, options):
    rows = demo_database.trend("20d", "5d", **options).drop_nulls("rank").partition_by("period_end")
    newest = demo_database.rank(last="20d", **options)
    assert len(rows) == 3
    assert_frame_equal(rows[-1][newest.columns], newest)
    since, until = rows[0]["period_start", "period_end"].row(0)
    assert_frame_equal(
        rows[0][newest.columns], demo_database.rank(since=since, until=until, **options)
    )


def test_trend_uses_whole_days_for_dates_and_skips_empty_period(db):
    days = [*range(7), *range(14, 21)]
    db.load(build_posts(*[(each, "x", each) for each in days]), build_follows((1, 0)))
    rows = db.trend(min_users=1, paper=True)
    assert rows["period_start", "period_end", "change", "users"].rows() == [
        (get_timestamp(0), get_timestamp(7), None, 7),
        (get_timestamp(7), get_timestamp(14), "gone", None),
        (get_timestamp(14), get_timestamp(21), "new", 7),
    ]
    assert "1 of the 3 periods have no post" in db.last_run.notes[-1]


def test_latest_spread_is_newest_trend_period(demo_database):
    newest = demo_database.trend("10d").drop_nulls("rank").partition_by("period_end")[-1]
    assert demo_database.sql("from latest_spread")["tag", "users"].equals(newest["tag", "users"])


@pytest.mark.parametrize(("spacing", "stamps", "period"), [(1, 12, "4d"), (7, 4, "14d")])
def test_default_period_contains_several_timestamps(db, spacing, stamps, period):
    db.load(
        build_posts(*[(each, "x", spacing * each) for each in range(stamps)]), build_follows((1, 0))
    )
    db.trend(min_users=1)
    assert db.last_run.settings["period"] == period


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [(["25d"], "at least two periods"), (["7d", "1min"], "more than 500"), (["7"], "period must")],
)
def test_impossible_periods_are_named(demo_database, arguments, expected_message):
    with pytest.raises(HashtagDBError, match=expected_message):
        demo_database.trend(*arguments)
