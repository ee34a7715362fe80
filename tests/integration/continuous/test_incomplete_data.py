"""On incomplete data, the continuous model gives a corrected estimate or none."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from tests.integration.continuous.simulated import (
    IS_SPREADING_VERDICT,
    compute_ratios,
    compute_share_errors,
    rank_simulation,
    run_simulation,
)


@pytest.fixture(scope="module")
def simulation():
    options = {"users": 8000, "spreading": 12, "days": 10, "rho": "0.05,0.08", "epsilon": 0.003}
    return run_simulation(**options, delay="20min").select_kinds("spreading")


def test_partial_crawl_gives_unbiased_estimates(simulation):
    follows = simulation.follows.filter(pl.col("follower").cast(int) % 3 == 0)
    rows, notes = rank_simulation(simulation._replace(follows=follows))
    assert compute_ratios(rows, "rho").mean() == pytest.approx(1, abs=0.08)
    assert abs(compute_share_errors(rows).mean()) < 0.04
    assert any("The graph has the followees of" in note for note in notes)


def test_outages_are_excluded_from_time_at_risk(simulation):
    # Nothing is collected during 8 hours of every second day, each time at other hours.
    time = pl.col("posted_at").dt
    is_lost = (time.day() % 2 == 0) & (time.hour() - time.day() // 2 % 3 * 7).is_between(0, 7)
    rows, notes = rank_simulation(
        simulation._replace(posts=simulation.posts.filter(~is_lost)), step=timedelta(days=1)
    )
    assert any("in 5 gap(s)" in note for note in notes)
    assert compute_ratios(rows, "rho").mean() == pytest.approx(1, abs=0.08)
    assert compute_ratios(rows, "epsilon").mean() == pytest.approx(1, abs=0.1)


def test_daily_quiet_hours_are_not_outages(simulation):
    is_awake = pl.col("posted_at").dt.hour() >= 8
    rows, notes = rank_simulation(simulation._replace(posts=simulation.posts.filter(is_awake)))
    assert not any("outage" in note for note in notes)
    assert (rows["reproduction_number"] < 1).all()


def test_dates_among_exact_times_do_not_bias_rho(simulation):
    dates = pl.col("posted_at").dt.truncate("1d")
    mixed = pl.when(pl.row_index() % 3 == 0).then(dates).otherwise("posted_at")
    posts = simulation.posts.with_columns(posted_at=mixed)
    rows, notes = rank_simulation(simulation._replace(posts=posts))
    assert any("read as dates" in note for note in notes)
    assert compute_ratios(rows, "rho").mean() == pytest.approx(1, abs=0.2)


def test_sample_rate_corrects_sampled_posts(simulation):
    is_collected = np.random.default_rng(0).random(len(simulation.posts)) < 0.5
    sampled = simulation._replace(posts=simulation.posts.filter(is_collected))
    uncorrected, uncorrected_notes = rank_simulation(sampled)
    assert uncorrected_notes == []
    rows, notes = rank_simulation(sampled, sample_rate=0.5, step="1d")
    assert compute_ratios(uncorrected, "rho").mean() == pytest.approx(0.5, abs=0.08)
    assert compute_ratios(rows, "rho").mean() == pytest.approx(1, abs=0.12)
    assert abs(compute_share_errors(rows).mean()) < 0.06
    assert compute_ratios(rows, "epsilon").mean() == pytest.approx(1, abs=0.2)
    assert any("sample of 50%" in note for note in notes)


def test_graph_of_adopters_only_gives_null_rates(simulation):
    posts = simulation.posts.filter(tag=simulation.truth["tag"][0])
    follows = simulation.follows.filter(
        pl.col(end).is_in(posts["user_id"].implode()) for end in ("follower", "followee")
    )
    rows, notes = rank_simulation(simulation._replace(posts=posts, follows=follows))
    assert rows.select("rho", "rho_low", "rho_high", "epsilon").rows() == [(None,) * 4]
    assert rows.select(IS_SPREADING_VERDICT).item()
    assert any("only adopters" in note for note in notes)
    until = posts["posted_at"].median()
    earlier, _ = rank_simulation(simulation._replace(posts=posts, follows=follows), until=until)
    assert earlier["rho"].to_list() == [None]
