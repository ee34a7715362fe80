"""The continuous model recovers the parameters of simulated tags."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.integration.continuous.simulated import (
    IS_SPREADING_VERDICT,
    compute_ratios,
    compute_share_errors,
    rank_simulation,
    run_simulation,
)


@pytest.fixture(scope="module")
def simulation():
    """Delays of minutes in a period of a year."""
    options = {"users": 3000, "spreading": 100, "days": 365, "rho": "0.04,0.09"}
    return run_simulation(**options, delay="5min,30min").select_kinds("spreading")


@pytest.fixture(scope="module")
def rows(simulation):
    return rank_simulation(simulation, step="1d")[0]


def test_rank_recovers_rho_for_short_delays_in_long_period(rows):
    ratios = compute_ratios(rows, "rho")
    assert rows.select(IS_SPREADING_VERDICT.all()).item()
    assert ratios.mean() == pytest.approx(1, abs=0.04)
    assert (ratios - 1).abs().median() < 0.08
    assert rows.select(pl.corr("rho", "rho_true", method="spearman")).item() > 0.85


def test_rank_recovers_network_share(rows):
    assert compute_share_errors(rows).abs().mean() < 0.02


def test_rank_recovers_median_delay(rows):
    ratios = compute_ratios(rows, "median_delay")
    assert ratios.median() == pytest.approx(1, abs=0.1)
    assert ratios.is_between(0.6, 1.6).all()


def test_rank_recovers_epsilon(rows):
    assert compute_ratios(rows, "epsilon").mean() == pytest.approx(1, abs=0.05)


def test_rho_interval_covers_about_95_percent(rows):
    coverage = rows.select(pl.col("rho_true").is_between("rho_low", "rho_high").mean()).item()
    assert 0.89 <= coverage <= 0.99


def test_share_interval_covers_realized_share(rows):
    is_covered = pl.col("network_share_true").is_between("network_share_low", "network_share_high")
    assert rows.select(is_covered.mean()).item() >= 0.89
    assert (rows["network_share_high"] - rows["network_share_low"]).median() < 0.2


def test_step_changes_only_unit_of_epsilon(simulation, rows):
    weekly, _ = rank_simulation(simulation, step="7d")
    assert_frame_equal(weekly.drop("epsilon"), rows.drop("epsilon"), check_exact=True)
    assert weekly["epsilon"].to_numpy() == pytest.approx(1 - (1 - rows["epsilon"].to_numpy()) ** 7)


@pytest.fixture(scope="module")
def supercritical_simulation():
    return run_simulation(users=6000, spreading=6, days=30, rho=0.2, delay="1d")


@pytest.mark.parametrize("has_other_tags", [True, False], ids=["among_other_tags", "alone"])
def test_rank_recovers_rho_of_tags_still_rising_at_period_end(
    supercritical_simulation, has_other_tags
):
    simulation = supercritical_simulation
    rising, others = simulation.select_kinds("spreading"), simulation.select_kinds("habit")
    assert (rising.truth["users"] > 2000).all()
    # Each tag is moved so that the period ends with its 700th adoption, far below saturation.
    posts = rising.posts.sort("posted_at").group_by("tag", maintain_order=True).head(700)
    shift = simulation.posts["posted_at"].max() - pl.col("posted_at").max().over("tag")
    posts = posts.with_columns(pl.col("posted_at") + shift)
    if has_other_tags:
        posts = pl.concat([posts, others.posts], how="diagonal")
    rows, _ = rank_simulation(rising._replace(posts=posts))
    assert (rows["reproduction_number"] > 1).all()
    assert compute_ratios(rows, "rho").median() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    "options",
    [
        {"scenario": "confounders", "rho": "0.03,0.06", "delay": "10min"},
        {"scenario": "si", "rho": "0.02,0.05"},
    ],
    ids=["seconds", "dates"],
)
def test_rank_recovers_epsilon_of_fast_tags_on_small_dense_graph(options):
    # Degrees are lognormal, so some users never adopt. A tag that reaches everyone has no ε.
    rng = np.random.default_rng(0)
    weights = rng.lognormal(0, 1, 800)
    follower, followee = np.nonzero(rng.random((800, 800)) < 0.008 * np.outer(weights, weights))
    graph = pl.DataFrame({"follower": follower, "followee": followee})
    simulation = run_simulation(**options, graph=graph, spreading=12, days=20, epsilon="0.01,0.03")
    rows, _ = rank_simulation(simulation, step="1d")
    ratios = compute_ratios(rows.filter(kind="spreading"), "epsilon")
    assert ratios.median() == pytest.approx(1, abs=0.25)
    assert ratios.is_between(0.5, 2).mean() >= 0.9
