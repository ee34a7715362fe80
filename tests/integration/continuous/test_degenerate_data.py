"""Coarse timestamps and degenerate graphs give finite values or nulls. Warnings fail any test."""

from datetime import datetime

import polars as pl
import polars.selectors as cs
import pytest
from polars.testing import assert_frame_equal

from tests.helpers import START, build_follows, build_posts, rank_dataset
from tests.integration.continuous.simulated import compute_ratios, rank_simulation, run_simulation

DAY_NUMBER = (pl.col("posted_at") - START).dt.total_days()
ESTIMATES = ["tag", "verdict", "rho", "network_share", "median_delay", "reproduction_number"]


@pytest.fixture(scope="module")
def simulation():
    """Timestamps are UTC dates in March, across the change to daylight saving time in the US."""
    return run_simulation("si+", users=500, spreading=2, days=24, rho=0.08)


@pytest.fixture(scope="module")
def daily_rows(simulation):
    return rank_simulation(simulation)[0]


def rank_with_times(simulation, posted_at, time_format=None):
    retimed_posts = simulation.posts.with_columns(posted_at=posted_at)
    rows, _ = rank_simulation(simulation._replace(posts=retimed_posts), time_format)
    assert_valid_values(rows)
    return rows


def assert_valid_values(rows):
    assert len(rows)
    assert not rows["verdict"].has_nulls()
    for column in rows.select(cs.float()):
        assert column.is_finite().all(), column.name
    for name in ("rho", "network_share"):
        low, value, high = (rows[name + suffix] for suffix in ("_low", "", "_high"))
        assert ((low >= 0) & (low <= value) & (value <= high) & (high <= 1)).all(), name


def test_dates_give_verdicts_and_delays_in_days(daily_rows):
    assert_valid_values(daily_rows)
    assert (daily_rows["verdict"] == "viral").equals(daily_rows["kind"] == "spreading")
    assert daily_rows.filter(kind="spreading")["median_delay"].dt.total_hours().min() >= 12


def test_period_numbers_give_same_estimates_as_dates(simulation, daily_rows):
    rows = rank_with_times(simulation, DAY_NUMBER + 1, time_format="period")
    assert_frame_equal(rows.select(ESTIMATES), daily_rows.select(ESTIMATES))


def test_local_midnights_give_same_estimates_as_utc_dates(simulation, daily_rows):
    rows = rank_with_times(simulation, pl.col("posted_at").dt.replace_time_zone("America/New_York"))
    assert_frame_equal(rows.select(ESTIMATES), daily_rows.select(ESTIMATES))


def test_monthly_dates_give_delays_in_months(simulation):
    rows = rank_with_times(simulation, pl.date(2020 + DAY_NUMBER // 12, DAY_NUMBER % 12 + 1, 1))
    assert (rows["verdict"] == "viral").equals(rows["kind"] == "spreading")
    assert rows.filter(kind="spreading")["median_delay"].dt.total_days().min() >= 15


def test_single_instant_gives_unclear_verdicts(simulation):
    rows = rank_with_times(simulation, pl.lit(datetime(2024, 3, 1, 12, 30, 15)))
    assert set(rows["verdict"]) == {"unclear"}


def test_tag_that_exposed_nobody_has_null_rho():
    leaf_posts = build_posts(*((f"leaf{index}", "x", index / 7) for index in range(12)))
    star = build_follows(*((f"leaf{index}", "hub") for index in range(40)))
    rows = rank_dataset(leaf_posts, star)
    assert_valid_values(rows)
    assert rows.select("rho", "median_delay", "network_share").rows() == [(None, None, 0)]


def test_all_mutual_graph_recovers_rho(simulation):
    edges = simulation.follows.select("follower", "followee")
    graph = pl.concat([edges, edges.select(follower="followee", followee="follower")]).unique()
    mutual = run_simulation("lookalikes", graph=graph, spreading=10, rho=0.04, epsilon=0.002)
    rows, _ = rank_simulation(mutual)
    assert_valid_values(rows)
    assert compute_ratios(rows.filter(kind="spreading"), "rho").mean() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("model", ["continuous", "ipsi+"])
def test_no_ranked_tag_gives_empty_ranking_with_all_columns(simulation, daily_rows, model):
    rows, notes = rank_simulation(simulation, model=model, min_users=10_000)
    assert rows.is_empty()
    assert rows.schema == daily_rows.schema
    assert any("not ranked" in note for note in notes)
