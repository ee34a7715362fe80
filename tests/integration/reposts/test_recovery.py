"""Estimates from simulated reposts, with all, part or none of the follow graph."""

import polars as pl
import pytest

from hashtagdb.simulation.reposts import MEDIAN_DELAY_SECONDS, compute_source_accuracy
from hashtagdb.spread import fitting
from tests.helpers import rank_dataset
from tests.integration.reposts.datasets import (
    PROBABILITIES,
    export_cascades,
    simulate_cascades,
)


def select_follows(coverage):
    follows = simulate_cascades()[1]
    return {"all": follows, "third": follows.filter(pl.col("follower") % 3 == 0)}.get(coverage)


def get_estimates(ranking, column):
    return dict(ranking.select("tag", column).rows())


def get_true_shares():
    shares = simulate_cascades()[0].group_by("tag").agg(pl.col("source").is_not_null().mean())
    return dict(shares.rows())


@pytest.mark.parametrize(
    ("parent", "coverage", "has_counts"),
    [
        ("root", "all", False),
        ("root", "third", False),
        ("root", "third", True),
        ("source", "all", False),
        ("source", "none", True),
    ],
)
def test_rank_recovers_rho_share_and_delay(parent, coverage, has_counts):
    ranking = rank_dataset(export_cascades(parent, has_counts), select_follows(coverage))
    assert ranking["tag", "verdict"].rows() == [("fast", "viral"), ("slow", "viral")]
    assert get_estimates(ranking, "rho") == pytest.approx(PROBABILITIES, rel=0.25)
    assert get_estimates(ranking, "repost_share") == pytest.approx(get_true_shares())
    assert get_estimates(ranking, "network_share") == pytest.approx(get_true_shares(), abs=0.05)
    delays = ranking["median_delay"].dt.total_seconds().to_list()
    assert delays == pytest.approx([MEDIAN_DELAY_SECONDS] * 2, rel=0.35)


def test_rho_adds_reposts_and_posts_that_name_no_source():
    is_kept = pl.col("user_id") % 2 == 0
    posts = export_cascades("source").with_columns(
        pl.when(is_kept).then(name).alias(name) for name in ("retweet_id", "retweet_user_id")
    )
    ranking = rank_dataset(posts, select_follows("all"))
    assert get_estimates(ranking, "rho") == pytest.approx(PROBABILITIES, rel=0.2)
    assert get_estimates(ranking, "network_share") == pytest.approx(get_true_shares(), abs=0.05)


def test_follower_counts_give_rho_where_graph_holds_only_adopters():
    posts = export_cascades(has_counts=True).filter(tag="fast").drop("^retweet.*$")
    is_adopter = pl.all_horizontal(pl.col("follower", "followee").is_in(posts["user_id"].implode()))
    follows = select_follows("all").filter(is_adopter)
    assert rank_dataset(posts, follows)["rho"].item() == pytest.approx(
        PROBABILITIES["fast"], rel=0.3
    )
    assert rank_dataset(posts.drop("followers_count"), follows)["rho"].item() is None


def test_followers_outside_panel_are_not_counted_as_failures():
    posts = export_cascades(has_counts=True).drop("^retweet.*$")
    ranking = rank_dataset(
        posts.with_columns(pl.col("followers_count") * 10), select_follows("all")
    )
    assert get_estimates(ranking, "rho") == pytest.approx(PROBABILITIES, rel=0.2)


def test_sample_rate_corrects_rho_of_reposts():
    posts = export_cascades(has_counts=True).sample(fraction=0.5, seed=0)
    ranking = rank_dataset(posts, None, sample_rate=0.5)
    assert get_estimates(ranking, "rho") == pytest.approx(PROBABILITIES, rel=0.35)


def test_sample_of_users_gives_rho_of_large_tag(db, monkeypatch):
    monkeypatch.setattr(fitting, "MAX_ADOPTERS", 400)
    db.load(export_cascades(), select_follows("all"))
    assert get_estimates(db.rank(), "rho") == pytest.approx(PROBABILITIES, rel=0.25)
    repost_count = simulate_cascades()[0].filter(tag="fast")["source"].count()
    assert db.explain("fast").timeline["known"].sum() == repost_count


def test_chains_are_reconstructed_and_all_analyses_agree(db):
    db.load(export_cascades(), select_follows("all"))
    edges, explained = db.transmissions("fast"), db.explain("fast")
    assert compute_source_accuracy(simulate_cascades()[0].filter(tag="fast"), edges) >= 0.85
    assert explained.figures["cascade_depth"] >= 6
    assert {*edges["basis", "is_recorded"].rows()} - {("model", False)} == {
        ("repost", True),
        ("repost_chain", False),
    }

    row = db.rank(tags="fast").row(0, named=True)
    credits = edges.group_by("source").agg(pl.sum("probability"))["probability"]
    assert credits.sum() == pytest.approx(row["network_share"] * row["users"], rel=0.005)
    assert credits.max() == pytest.approx(row["top_source_share"] * row["users"], rel=0.005)
    assert credits.max() == pytest.approx(db.influencers("fast")["influence"][0])
    assert credits.max() == pytest.approx(explained.spreaders["traced"][0])
    assert credits.sum() == pytest.approx(explained.timeline["followees"].sum())
    assert explained.delays["probability"].sum() == pytest.approx(row["rho"])


def test_direct_parents_are_not_replaced_by_followees(db):
    db.load(export_cascades("source"), select_follows("all"))
    assert "repost_chain" not in db.transmissions("fast")["basis"]


def test_missing_counts_of_reposters_do_not_raise_rho():
    is_counted = pl.col("retweet_id").is_null() | (pl.col("user_id") % 3 == 0)
    posts = export_cascades(has_counts=True)
    ranking = rank_dataset(
        posts.with_columns(followers_count=pl.when(is_counted).then("followers_count")), None
    )
    assert get_estimates(ranking, "rho") == pytest.approx(PROBABILITIES, rel=0.25)


def test_sparse_graph_gives_delay_but_no_depth(db):
    db.load(export_cascades(has_counts=True), select_follows("all").sample(fraction=0.15, seed=0))
    explained = db.explain("fast")
    delay = explained.figures["median_delay"].total_seconds()
    assert delay == pytest.approx(MEDIAN_DELAY_SECONDS, rel=0.35)
    assert explained.figures["reproduction_number"] is None
    assert "may be deeper" in explained.evidence[-1]
