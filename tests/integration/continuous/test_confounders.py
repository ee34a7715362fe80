"""Verdicts on the scenario `confounders`, under the continuous and the discrete models."""

import polars as pl
import pytest

from tests.integration.continuous.simulated import (
    IS_SPREADING_VERDICT,
    rank_simulation,
    run_simulation,
)


@pytest.fixture(scope="module")
def simulation():
    return run_simulation(users=3000, spreading=15, days=40, rho="0.05,0.09", delay="10min,6h")


@pytest.fixture(scope="module", params=["continuous", "ipsi+", "ipsi+s"])
def rows(request, simulation):
    """A discrete model needs a step near the delays, or its own network share is near 0."""
    return rank_simulation(simulation, model=request.param, step="1h")[0]


@pytest.mark.parametrize("kind", ["news_with_hub", "news_then_follow", "live_event", "habit"])
def test_rank_gives_confounder_no_spreading_verdict(rows, kind):
    assert rows.filter(kind=kind).select(IS_SPREADING_VERDICT).to_series().to_list() == [False] * 12


def test_rank_classifies_three_hubs_as_broadcast(rows):
    assert rows.filter(kind="broadcast")["verdict"].to_list() == ["broadcast"] * 12


def test_rank_classifies_cascades_as_viral(rows):
    assert rows.filter(kind="spreading")["verdict"].to_list() == ["viral"] * 15


def test_rank_orders_spreading_then_unclear_then_other_tags(rows):
    group = pl.when(IS_SPREADING_VERDICT).then(0).when(verdict="unclear").then(1).otherwise(2)
    assert rows.sort("rank").select(group).to_series().is_sorted()


def test_ipsi_never_contradicts_spread_that_it_cannot_fit(simulation):
    """Under ipsi a post exposes for ever, so its own share of a short cascade can be under 5%."""
    rows, _ = rank_simulation(simulation, model="ipsi")
    allowed = {"spreading": {"viral", "unclear"}, "broadcast": {"broadcast", "unclear"}}
    for kind, verdict in rows.select("kind", "verdict").rows():
        assert verdict in allowed.get(kind, {"external", "community", "unclear"}), kind


def test_follows_dated_by_day_do_not_resemble_spread(simulation):
    follows = simulation.follows.with_columns(pl.col("since").dt.truncate("1d"))
    rows, _ = rank_simulation(simulation._replace(follows=follows).select_kinds("news_then_follow"))
    assert not rows.select(IS_SPREADING_VERDICT.any()).item()


def test_follows_after_posting_resemble_spread_without_their_dates(simulation):
    undated = simulation._replace(follows=simulation.follows.drop("since"))
    rows, _ = rank_simulation(undated.select_kinds("news_then_follow"))
    assert rows.select(IS_SPREADING_VERDICT.mean()).item() > 0.8
