"""Methods against a truth, and models on held-out steps."""

import os
from itertools import combinations, permutations

import numpy as np
import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError, similarity
from tests.helpers import build_posts, run_cli

BY_COUNT = ["breaking_news", "good_morning", "match_day"]


def build_table(**columns):
    return pl.DataFrame(columns, strict=False)


def test_ndcg_and_precision_by_hand():
    scores, relevance = [4, 3, 2, 1], [0, 3, 2, 1]
    best = 3 + 2 / np.log2(3)
    assert similarity.ndcg(scores, relevance, 2) == pytest.approx(3 / np.log2(3) / best)
    assert similarity.precision(scores, relevance, 2) == 0.5
    assert similarity.precision(scores, relevance, 10) == pytest.approx(2 / 3)


@pytest.mark.parametrize("measure", [similarity.ndcg, similarity.precision])
def test_tied_scores_get_the_mean_of_all_their_orders(measure):
    relevance = [0, 3, 2, 1]
    orders = [measure([9, *order], relevance, 2) for order in permutations(range(3))]
    assert measure([9, 1, 1, 1], relevance, 2) == pytest.approx(np.mean(orders))


def test_concordance_counts_the_pairs_that_differ_in_relevance():
    scores, relevance = np.random.default_rng(0).integers(4, size=(2, 30))
    signs = [
        np.sign((scores[a] - scores[b]) * (relevance[a] - relevance[b]))
        for a, b in combinations(range(30), 2)
        if relevance[a] != relevance[b]
    ]
    assert similarity.concordance(scores, relevance) == pytest.approx((1 + np.mean(signs)) / 2)


@pytest.mark.parametrize(
    ("scenario", "model"), [("si", "ipsi"), ("si+", "ipsi+"), ("sis", "ipsi+s")]
)
def test_matching_model_recovers_simulated_order(db, scenario, model):
    db.simulate(scenario, users=1000, spreading=10, days=30, rho=(0.03, 0.15))
    rows = db.evaluate(methods=[model, f"paper-{model}", "cm"], k=5)
    ndcg = dict(rows.select("method", "ndcg").rows())
    assert min(ndcg[model], ndcg[f"paper-{model}"]) >= 0.97 > ndcg["cm"]


def test_evaluate_scores_epsilon_on_spreading_tags(db):
    db.simulate("si", users=1500, spreading=8, days=30, rho=0.005, epsilon="0,0.02")
    row = db.evaluate(methods="ipsi", rate="epsilon", k=4).row(0, named=True)
    assert row["tags"] == 8
    assert row["ndcg"] >= 0.95


def test_evaluate_reports_missing_external_rates(db):
    db.simulate(users=200, spreading=2, days=10)
    with pytest.raises(HashtagDBError, match=r"do not differ in epsilon.*--epsilon 0,"):
        db.evaluate(rate="epsilon")


def test_evaluate_compares_all_applicable_methods(demo_database):
    before = demo_database.rank("ipsi")
    truth = build_table(tag=["#Spread_Fast", "spread_slowly", *BY_COUNT], relevance=[5, 3, 1, 0, 0])
    rows = demo_database.evaluate(truth, k=2, min_posts=1)
    ndcg = dict(rows.select("method", "ndcg").rows())
    assert {"ipsi+", "paper-ipsi+s", "cm", "nv", "mastodon", "te", "attributed"} <= {*ndcg}
    assert (ndcg["continuous"], ndcg["ipsi+"]) == pytest.approx((1, 1))
    assert ndcg["count"] < 0.3
    assert rows["ndcg"].is_sorted(descending=True)
    assert "Left out pagerank, diffusion" in demo_database.last_run.notes[0]
    assert demo_database.sql("from latest_spread").equals(before)


def test_evaluate_reads_reference_order_from_file(demo_database, tmp_path):
    (tmp_path / "order.csv").write_text(
        "Hashtag;Rank\n" + "".join(f"{t};{n}\n" for n, t in enumerate(BY_COUNT, 1))
    )
    row = demo_database.evaluate(tmp_path / "order.csv", methods="count").row(0)
    assert row[2:] == pytest.approx((1, 1, 1, 1, 3))
    row = demo_database.evaluate(build_table(tag=BY_COUNT, rank=[3, 2, 1]), methods="count").row(
        0, named=True
    )
    assert (row["kendall_tau"], row["edit_similarity"]) == pytest.approx((0, 1 / 3))


@pytest.mark.parametrize(
    ("truth", "options", "expected_message"),
    [
        (
            build_table(tag=["match_day", "nope"], rank=[1, 2]),
            {},
            "row 2: no post has the tag 'nope'",
        ),
        (
            build_table(tag=["match_day", "#Match_Day"], rank=[1, 2]),
            {},
            "'match_day' is there twice",
        ),
        (
            build_table(tag=BY_COUNT, rho=[0.1, 5.0, 0]),
            {},
            "row 2: rho is a rate from 0 to 1 .* not 5",
        ),
        (build_table(tag=BY_COUNT, relevance=[1, -2, 0]), {}, "relevance -2 is negative"),
        (build_table(tag=BY_COUNT, relevance=[1, None, 0]), {}, "relevance is empty"),
        (build_table(tag=BY_COUNT, relevance=[1, 1, 1]), {}, "same relevance"),
        (build_table(tag=BY_COUNT), {}, "relevance .* or rank"),
        (build_table(tag=BY_COUNT, rank=[1, 2, 3]), {"held_out": True}, "either it or a truth"),
        (build_table(tag=BY_COUNT, rank=[1, 2, 3]), {"step": "1d,2d"}, "one step and one lookback"),
        (build_table(tag=BY_COUNT, rank=[1, 2, 3]), {"methods": "pagerank"}, "needs reposts"),
        (None, {"methods": "magic"}, "Unknown methods? 'magic'"),
        (None, {"methods": "count"}, "With no truth, only"),
        (None, {"k": 5}, "need a truth"),
        (None, {"step": "soon"}, "not 'soon'"),
        (None, {"chart": "chart.pdf"}, r"\.svg or \.png"),
    ],
)
def test_bad_input_is_named(loaded_file, truth, options, expected_message):
    with (
        hashtagdb.connect(loaded_file, read_only=True) as db,
        pytest.raises(HashtagDBError, match=expected_message),
    ):
        db.evaluate(truth, **options)


@pytest.mark.parametrize(
    ("scenario", "best"), [("si", ("ipsi", None)), ("si+", ("ipsi+", 2)), ("sis", ("ipsi+s", 2))]
)
def test_held_out_likelihood_selects_true_model_and_lookback(db, scenario, best):
    # With a longer lookback the adopters of si+ are nearly always in view, as in si.
    db.simulate(scenario, users=1000, spreading=5, days=30, lookback=2)
    rows = db.evaluate(held_out=True, methods="ipsi,ipsi+,ipsi+s", step="1d", lookback=[2, 8])
    assert rows.select("model", "lookback").row(0) == best
    assert rows["bits_per_adoption"][0] > 0
    assert rows["outside_log_likelihood"].n_unique() == 1


def test_held_out_gain_is_absent_for_independent_posts(db):
    db.simulate("si", users=1000, spreading=5, days=30, rho=0, epsilon=0.01)
    rows = db.evaluate(held_out=True, step="1d", methods="ipsi,ipsi+", lookback=4)
    assert rows["tags_better"].max() == 0
    assert rows["bits_per_adoption"].is_between(-0.05, 0.005).all()


def test_held_out_has_one_continuous_row_without_step_or_lookback(db):
    db.simulate("si+", users=1000, spreading=5, days=30, lookback=2)
    rows = db.evaluate(held_out=True, step="1d,2d", lookback=2)
    [row] = rows.filter(model="continuous").to_dicts()
    assert len(rows) == 1 + 2 * 3
    assert (row["step"], row["lookback"], row["tags_better"]) == (None, None, 5)
    assert rows["tags"].n_unique() == 1
    assert row["bits_per_adoption"] > 0
    assert row["outside_log_likelihood"] < row["log_likelihood"] < 0


def test_held_out_continuous_model_gains_nothing_without_spread(db):
    db.simulate("si", users=1000, spreading=5, days=30, rho=0, epsilon=0.01)
    row = db.evaluate(held_out=True, methods="continuous").row(0, named=True)
    assert row["tags_better"] == 0
    assert -0.05 <= row["bits_per_adoption"] <= 0.005


def test_external_only_likelihood_matches_manual_calculation(db):
    rows = build_posts(("a", "x", 0), ("b", "x", 1), ("c", "x", 1), ("a", "x", 2))
    db.load(rows, pl.DataFrame({"follower": ["d"], "followee": ["a"]}))
    found = db.evaluate(methods="ipsi", step="1d", min_users=1)["outside_log_likelihood"].item()
    firsts, repeats = (1 / 4) * (3 / 4) ** 3 * (2 / 3) ** 2 * (1 / 3), (1 / 3) * (2 / 3) ** 2
    assert found == pytest.approx(np.log(firsts * repeats))


@pytest.mark.parametrize(("k", "title"), [(3, "Precision@3"), ("1,2", "nDCG@k")])
def test_chart_includes_every_method(demo_database, tmp_path, k, title):
    truth = build_table(tag=BY_COUNT, rank=[1, 2, 3])
    demo_database.evaluate(truth, methods="mastodon,count", k=k, chart=tmp_path / "chart.svg")
    drawn = (tmp_path / "chart.svg").read_text()
    assert all(word in drawn for word in (title, "mastodon", "count"))


def test_commands_fit_80_columns(tmp_path):
    at_80 = {"cwd": tmp_path, "env": os.environ | {"COLUMNS": "80"}, "check": True}
    held_out = "--held-out --methods continuous,ipsi+ --step 1d --chart chart.svg"
    for line, shown in [
        ("simulate trial.duckdb --users 200 --spreading 2", "spreading"),
        ("simulate other.duckdb --users 200 --spreading 2 --scenario lookalikes", "community"),
        ("simulate demo.duckdb --scenario demo", "broadcast"),
        ("evaluate trial.duckdb --methods paper-ipsi+s,count", "nDCG"),
        (f"evaluate trial.duckdb {held_out}", "bits"),
    ]:
        printed = run_cli(*line.split(), **at_80).stdout
        assert shown in printed
        assert max(map(len, printed.splitlines())) <= 80
    assert "ipsi+, 1d, lookback 8" in (tmp_path / "chart.svg").read_text()
    assert ">continuous<" in (tmp_path / "chart.svg").read_text()
