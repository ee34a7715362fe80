"""Spread that the data cannot prove is `unclear`, and is not denied."""

import numpy as np
import polars as pl
import pytest

import hashtagdb
from hashtagdb.simulation import cascades
from hashtagdb.simulation.network import Network
from tests import helpers
from tests.helpers import get_timestamp


@pytest.fixture(scope="module")
def lookalikes():
    with hashtagdb.connect() as db:
        truth = db.simulate("lookalikes", users=6000, spreading=10)
        posts = db.sql("select user_id, tag, posted_at from mentions order by all")
        return posts, db.sql("select follower, followee from follows order by all"), truth


def get_verdicts(kind, ranking, truth):
    return ranking.join(truth.filter(kind=kind), "tag")["verdict"]


def get_unclear_reason(db, tag, **options):
    explained = db.explain(tag, **options)
    assert explained.verdict == "unclear"
    return explained.evidence[0]


def test_cascades_below_timestamp_resolution_are_not_ruled_out(db, lookalikes):
    posts, follows, truth = lookalikes
    db.load(posts.with_columns(pl.col("posted_at").dt.truncate("1d")), follows)
    ranking = db.rank()
    assert {*get_verdicts("spreading", ranking, truth)} <= {"viral", "unclear"}
    assert (get_verdicts("noise", ranking, truth) == "external").mean() >= 0.75
    quick = ranking.join(truth.filter(kind="spreading"), "tag").sort("p_value")["tag"][-1]
    assert "too coarse" in db.explain(quick).evidence[0]


def test_sparse_cascade_sample_is_not_classified_external(db, lookalikes):
    posts, follows, truth = lookalikes
    db.load(posts.sample(fraction=0.1, seed=0), follows)
    ranking = db.rank()
    assert (get_verdicts("spreading", ranking, truth) == "external").mean() <= 0.1
    weak_tags = ranking.filter(pl.col("p_value") <= 0.05, pl.col("q_value") > 0.05)["tag"]
    assert "among so many tags that could be chance" in get_unclear_reason(db, weak_tags[0])


def test_spread_on_a_few_inferred_edges_is_not_called_external(db, lookalikes):
    posts, follows, truth = lookalikes
    reposts = follows.sample(fraction=0.05, seed=0).select(
        user_id="follower", parent_user_id="followee", posted_at=posts["posted_at"].min()
    )
    db.load(pl.concat([posts, reposts], how="diagonal"))
    ranking = db.rank()
    assert (get_verdicts("spreading", ranking, truth) == "external").mean() <= 0.1
    assert (get_verdicts("news", ranking, truth) == "external").mean() >= 0.75
    unproven_tags = ranking.filter(pl.col("network_share_low") > 0, verdict="unclear")["tag"]
    assert "An inferred graph lacks most follows" in get_unclear_reason(db, unproven_tags[0])


@pytest.mark.parametrize(
    ("rows", "options", "expected_reason"),
    [
        (
            [(str(user), "x", 1) for user in range(20)],
            {},
            "All of its adoptions have the same time",
        ),
        ([(f"x{user}", "x", user) for user in range(20)], {}, "followees of none of its adopters"),
        (
            [(str(user), "x", days) for user in range(20) for days in (0, 10 + user)],
            {"since": get_timestamp(5)},
            "All of its users had posted it before the period",
        ),
    ],
    ids=["one_instant", "off_graph", "no_adoptions"],
)
def test_explain_names_why_a_tag_cannot_be_tested(db, rows, options, expected_reason):
    ring = helpers.build_follows(*[(str(user), str((user + 1) % 300)) for user in range(300)])
    db.load(helpers.build_posts(*rows, ("299", "other", 10)), ring)
    assert expected_reason in get_unclear_reason(db, "x", **options)


def test_explain_reports_spread_with_borderline_share(db):
    rng = np.random.default_rng(0)
    network = Network.generate_graph(rng, 6000)
    tags = {}
    for index, rho in enumerate(np.linspace(0.003, 0.005, 6)):  # network shares of about 5%
        seeds = cascades.sample_adopters(rng, network.activity, rng.uniform(0, 28, 2500))
        tags[f"tag{index}"] = cascades.simulate_cascade(rng, network, seeds, rho, mean_delay=0.003)
    db.load(cascades.build_posts(tags), network.list_follows())
    borderline_tags = db.rank().filter(
        pl.col("q_value") <= 0.05,
        pl.col("network_share") < 0.05,
        pl.col("network_share_high") > 0.05,
    )["tag"]
    assert "but it may account for under 5%" in get_unclear_reason(db, borderline_tags[0])


def test_explain_reports_spread_that_a_discrete_model_misses(demo_database):
    reason = get_unclear_reason(demo_database, "one_big_account", model="ipsi")
    assert "The timing shows spread (q < 0.001)" in reason
    assert "The default model needs neither" in reason


def test_explain_does_not_deny_spread_of_a_small_tag(ranked_database):
    explained = ranked_database.explain("barely_used")
    assert (explained.verdict, explained.figures["rho"]) == ("unclear", 0)
    assert "does not rule it out: 14 of its 14 adopters" in explained.evidence[0]
    assert "explain none of the adoptions" not in " ".join(explained.evidence)
