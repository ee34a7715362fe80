"""Small exports with reposts, whose right answers can be worked out by hand."""

import math

import polars as pl
import pytest
from scipy.stats import binom

from tests.helpers import build_follows, rank_dataset
from tests.integration.reposts.datasets import build_export, build_star

UNRELATED_FOLLOWS = [(f"idle{index}", "late") for index in range(20)]


def rank_tag(posts, edges=None, **options):
    return rank_dataset(posts, edges, **options).row(0, named=True)


def fetch_edges(db):
    return db.transmissions("x")["source", "target", "basis"].rows()


def test_rho_is_reposts_over_summed_follower_counts():
    row = rank_tag(build_star(20))
    assert row["verdict"] == "broadcast"
    assert row["rho"] == pytest.approx(-math.expm1(-20 / (1000 + 20 * 50)), rel=0.001)
    assert row["rho_low"] < row["rho"] < row["rho_high"]
    assert [row["network_share"], row["top_source_share"]] == pytest.approx([20 / 22] * 2)
    assert row["p_value"] == pytest.approx(2 * binom.sf(19, 22, 0.05))
    assert row["reproduction_number"] is None


def test_follower_count_replaces_smaller_count_in_graph():
    edges = build_follows(*[(f"fan{index}", "author") for index in range(20)])
    assert rank_tag(build_star(20), edges)["rho"] == pytest.approx(0.01, rel=0.02)


def test_account_with_fewer_followers_than_reposts_is_no_broadcaster():
    assert rank_tag(build_star(100, author_followers=20))["verdict"] == "viral"


def test_tags_without_follower_counts_are_ordered_by_network_adoptions(db):
    def build_tag(tag, repost_count):
        ids = [(tag + pl.col(name)).alias(name) for name in ("id", "retweet_id")]
        return build_star(repost_count).with_columns(*ids, tag=pl.lit(tag))

    posts = pl.concat([build_tag("a", 12), build_tag("b", 40)])
    db.load(posts.drop("followers_count"))
    assert db.rank()["tag", "verdict", "rho"].rows() == [
        ("b", "broadcast", None),
        ("a", "broadcast", None),
    ]
    assert "ρ needs follows or follower counts" in " ".join(db.last_run.notes)


@pytest.mark.parametrize(("repost_count", "expected"), [(1, "unclear"), (5, "broadcast")])
def test_verdict_requires_more_reposts_than_null_expectation(db, repost_count, expected):
    others = [(f"o{index}", f"other{index}", 1 + index, None, 10) for index in range(8)]
    db.load(pl.concat([build_star(repost_count), build_export(*others)]))
    explained = db.explain("x")
    assert explained.verdict == expected
    assert explained.evidence[0].startswith(f"{repost_count} of its {10 + repost_count} adopters")


def test_reposts_of_unloaded_post_count_but_give_no_rho(db):
    db.load(build_star(20).filter(pl.col("id") != "p"))
    row = db.rank().row(0, named=True)
    assert (row["rho"], row["network_share"]) == (None, pytest.approx(20 / 21))
    assert row["verdict"] == "broadcast"
    assert "followers of the accounts that were reposted" in " ".join(db.last_run.notes)
    assert {source for source, *_ in fetch_edges(db)} == {None}
    assert db.explain("x").timeline["other_reposts"].sum() == 20


def test_unloaded_original_exposes_followers_of_known_author():
    posts = build_star(20).with_columns(
        retweet_user_id=pl.when(pl.col("retweet_id") == "p").then(pl.lit("author")),
        id=pl.col("id").replace("p", "untagged"),
        tag=pl.when(pl.col("id") != "p").then("tag"),
    )
    assert rank_tag(posts)["rho"] == pytest.approx(rank_tag(build_star(20))["rho"], rel=0.001)


def test_parent_later_than_its_reposts_is_still_their_source():
    late_time = pl.col("time") + pl.duration(hours=(pl.col("id") == "p").cast(int) * 3)
    row = rank_tag(build_star(20).with_columns(time=late_time))
    assert (row["verdict"], row["rho"]) == ("broadcast", pytest.approx(0.01, rel=0.02))


def test_cycle_of_parents_leaves_one_user_as_origin(db):
    db.load(build_export(("a", "ann", 0, "c", 9), ("b", "bob", 1, "a", 9), ("c", "cy", 2, "b", 9)))
    explained = db.explain("x", min_users=1)
    assert explained.cascades["user_id", "users", "depth"].rows() == [("ann", 3, 2)]
    assert fetch_edges(db) == [("ann", "bob", "repost"), ("bob", "cy", "repost")]
    assert explained.figures["network_share"] == pytest.approx(2 / 3)


def test_repost_of_own_post_is_no_spread(db):
    posts = build_export(
        *[(f"r{index}", f"u{index}", index, f"old{index}", 9) for index in range(12)]
    )
    db.load(posts.with_columns(retweet_user_id="user"))
    assert db.rank()["verdict", "repost_share"].row(0) == ("unclear", 0)


def test_reply_names_source_only_if_its_parent_has_tag(db):
    posts = build_export(
        ("a", "ann", 0, None, 9),
        ("b", "ann", 1, None, 9),
        ("c", "bob", 2, "a", 9),
        ("d", "cy", 3, "b", 9),
    )
    posts = posts.with_columns(tag=pl.when(pl.col("id") != "b").then("tag"))
    db.load(posts.rename({"retweet_id": "in_reply_to_status_id"}))
    assert fetch_edges(db) == [("ann", "bob", "reply")]


def test_chain_needs_followee_who_reposted_same_original_earlier(db):
    posts = build_export(
        ("p", "ann", 0, None, 9),
        ("q", "zed", 0, None, 9),
        ("r1", "bob", 0.1, "p", 9),
        ("r2", "cy", 0.2, "p", 9),
        ("r3", "di", 0.3, "q", 9),
        ("r4", "ed", 0.4, "p", 9),
    )
    edges = [
        ("bob", "ann"),
        ("bob", "cy"),
        ("cy", "bob"),
        ("di", "bob"),
        ("ed", "ann"),
        ("ed", "cy"),
    ]
    db.load(posts, build_follows(*edges, *UNRELATED_FOLLOWS))
    assert fetch_edges(db) == [
        ("ann", "bob", "repost"),
        ("bob", "cy", "repost_chain"),
        ("zed", "di", "repost"),
        ("ann", "ed", "repost_chain"),
        ("cy", "ed", "repost_chain"),
    ]
    timeline = db.explain("x").timeline
    assert timeline["followees", "other_reposts", "outside"].sum().row(0) == (3, 1, 2)


def test_via_names_source_and_other_reposts_are_still_reconstructed(db):
    posts = build_star(3).with_columns(via_id=pl.when(pl.col("id") == "r2").then(pl.lit("r0")))
    db.load(posts, build_follows(("fan1", "fan0"), ("fan2", "fan1"), *UNRELATED_FOLLOWS))
    assert fetch_edges(db)[1:] == [("fan0", "fan1", "repost_chain"), ("fan0", "fan2", "repost")]


def test_text_separates_originals_of_parent_that_has_no_id(db):
    posts = build_star(2).drop("id", "retweet_id", "tag")
    texts = ["one #x", "RT @author: one #x", "RT @author: two #x", "#x"]
    db.load(
        posts.with_columns(text=pl.Series(texts)),
        build_follows(("fan1", "fan0"), *UNRELATED_FOLLOWS),
    )
    assert fetch_edges(db) == [("author", "fan0", "repost"), ("author", "fan1", "repost")]


def test_chain_of_quotes_has_known_depth(db):
    quotes = [(f"p{index + 1}", f"u{index + 1}", index + 1, f"p{index}", 9) for index in range(12)]
    db.load(
        build_export(("p0", "u0", 0, None, 9), *quotes).rename({"retweet_id": "quoted_status_id"})
    )
    explained = db.explain("x")
    assert explained.verdict == "viral"
    assert "and is 12 hand-overs deep" in explained.evidence[-1]


def test_counts_that_are_all_zero_equal_no_counts():
    posts = build_star(20, author_followers=0, reposter_followers=0)
    assert rank_tag(posts) == rank_tag(posts.drop("followers_count"))


def test_unrelated_follow_changes_no_estimate():
    names = ["verdict", "rho", "median_delay", "reproduction_number"]
    expected = rank_dataset(build_star(20), None)[names]
    assert rank_dataset(build_star(20), build_follows(("late", "other")))[names].equals(expected)


@pytest.mark.parametrize("model", ["ipsi", "ipsi+"])
def test_discrete_models_count_reposts_in_verdict_and_share(model):
    row = rank_tag(build_star(20), build_follows(*UNRELATED_FOLLOWS), model=model)
    assert (row["verdict"], row["network_share"]) == ("broadcast", pytest.approx(20 / 22))
