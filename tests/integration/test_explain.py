"""`explain`, `transmissions` and `activity`."""

import io
import itertools
import json
import re

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from rich.cells import cell_len
from scipy.sparse import coo_array, csgraph

import hashtagdb
from hashtagdb import HashtagDBError
from hashtagdb.simulation import cascades as simulated_cascades
from hashtagdb.simulation.network import Network
from hashtagdb.spread import cascade_trees, fitting
from tests.helpers import build_follows, build_posts, get_timestamp, run_cli
from tests.integration.test_cli import AT_80_COLUMNS

IDLE = [(f"idle{i}", "nobody") for i in range(500)]


def build_posts_with_parents(*rows):
    """Rows of (user, days after START, parent's author, kind of parent) for the tag x."""
    authors = {
        column: [source if kind == each else None for _, _, source, kind in rows]
        for each, column in (("repost", "parent_user_id"), ("reply", "in_reply_to_user_id"))
    }
    return build_posts(*[(user, "x", days) for user, days, *_ in rows]).with_columns(
        pl.Series(column, values, pl.String) for column, values in authors.items()
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"since": "2024-03-06", "exclude_users": [1064], "seed": 3},
        {"model": "ipsi+"},
        {"model": "ipsi+s", "step": "1d", "since": "2024-03-06", "exclude_users": [1064]},
        {"model": "ipsi", "paper": True, "where": "user_id not like '%7'"},
    ],
)
def test_explanation_is_consistent_with_ranking(demo_database, options):
    row = demo_database.rank(tags="spread_fast", **options)
    explained = demo_database.explain("#Spread_Fast", **options)
    assert explained.run.reused
    assert_frame_equal(explained.summary[row.columns], row)

    passed = demo_database.transmissions("spread_fast", **options)
    adoptions, network, outside = explained.timeline["adoptions", "network", "outside"].sum().row(0)
    assert network + outside == pytest.approx(adoptions)
    assert passed["probability"].sum() == pytest.approx(network)
    if not options.get("paper"):
        assert network / adoptions == pytest.approx(row["network_share"].item())
    curve = explained.exposure
    assert curve["adoptions"].sum() == adoptions
    assert (curve["fitted"] * curve["trials"]).sum() == pytest.approx(adoptions, rel=0.02)
    best = passed.group_by("source").agg(pl.sum("probability")).top_k(1, by="probability")
    assert explained.spreaders["user_id", "traced"].row(0) == pytest.approx(best.row(0))


@pytest.mark.parametrize(("model", "exposure_step"), [("continuous", "6h"), ("ipsi+", "1d")])
def test_exposure_curve_and_timeline_match_cell_and_post_counts(
    demo_database, demo_dataset, model, exposure_step
):
    explained = demo_database.explain("spread_fast", model=model, step="1d")
    assert explained.exposure_step == exposure_step
    cells = demo_database.sql(
        "select k, sum(posted + silent)::bigint, sum(posted)::bigint"
        " from cells('spread_fast', step := ?) where k < 2 group by k order by k",
        [exposure_step],
    )
    assert explained.exposure["followees", "trials", "adoptions"].head(2).rows() == cells.rows()
    own = demo_dataset[0].filter(tag="spread_fast").sort("posted_at")
    days = own.group_by_dynamic("posted_at", every="1d").agg(pl.len())
    busy = explained.timeline.filter(pl.col("adoptions") > 0)
    assert busy["starts_at", "adoptions"].rows() == days.rows()
    assert explained.first_users["user_id"].to_list() == [str(u) for u in own["user_id"][:5]]


@pytest.mark.parametrize("max_adopters", [fitting.MAX_ADOPTERS, 200])
def test_explain_refit_reproduces_ranking_estimates(demo_database, monkeypatch, max_adopters):
    """The tag has 327 adopters, so a `max_adopters` of 200 fits it on half of the users."""
    monkeypatch.setattr(fitting, "MAX_ADOPTERS", max_adopters)
    row = demo_database.rank(tags="spread_fast", seed=1).row(0, named=True)
    explained = demo_database.explain("spread_fast", seed=1)
    assert explained.run.reused
    assert explained.delays["probability"].sum() == pytest.approx(row["rho"], rel=1e-9)
    median_bin = explained.delays.filter(pl.col("cumulative_share") >= 0.5).row(0, named=True)
    median_seconds = row["median_delay"].total_seconds()
    assert median_bin["from_seconds"] <= median_seconds <= median_bin["to_seconds"]
    # Users outside the sample are attributed too, so the shares then differ by sampling error.
    attributed_share = explained.timeline["network"].sum() / row["users"]
    tolerance = 0.05 if max_adopters < row["users"] else 1e-6
    assert attributed_share == pytest.approx(row["network_share"], abs=tolerance)


def test_explain_delay_curve_covers_contiguous_bins(ranked_database):
    delays = ranked_database.explain("spread_fast").delays
    assert delays["from_seconds"].to_list() == [0, *delays["to_seconds"][:-1]]
    assert (delays["probability"] >= 0).all()
    expected_shares = delays["probability"].cum_sum() / delays["probability"].sum()
    assert delays["cumulative_share"].to_list() == pytest.approx(expected_shares.to_list())
    for tag, model in [("breaking_news", "continuous"), ("spread_fast", "ipsi+")]:
        empty = ranked_database.explain(tag, model=model).delays
        assert (len(empty), empty.schema) == (0, delays.schema)


def test_explain_command_prints_delay_curve(ranked_database_path):
    def run_explain(*arguments):
        return run_cli("explain", ranked_database_path, *arguments, env=AT_80_COLUMNS).stdout

    title = "Adoptions caused by a post, by the time since it\n"
    output = run_explain("spread_fast")
    lines = output.partition(title)[2].partition("\n\n")[0].splitlines()[2:]
    assert max(map(cell_len, output.splitlines())) <= 80
    assert [line.split()[0] for line in lines[:3]] == ["2min", "4min", "8min"]
    assert lines[-1].split()[2] in ("99%", ">99%", "100%")
    assert max(lines, key=lambda line: line.count("▇")).split()[0] == "2.1h"
    assert title not in run_explain("breaking_news")
    exported = run_explain("spread_fast", "--part", "delays", "--format", "csv")
    with hashtagdb.connect(ranked_database_path) as db:
        assert pl.read_csv(io.StringIO(exported)).rows() == db.explain("spread_fast").delays.rows()


def test_probabilities_are_calibrated_on_simulated_cascade(db):
    rng = np.random.default_rng(3)
    network = Network.generate_graph(rng, 6000)
    seeds = simulated_cascades.sample_adopters(rng, network.activity, rng.uniform(0, 28, 500))
    adopted = simulated_cascades.simulate_cascade(
        rng, network, seeds, probability=0.05, mean_delay=0.1
    )
    db.load(simulated_cascades.build_posts({"x": adopted}), network.list_follows())
    from_outside = {str(user) for user, at in seeds.items() if adopted.get(user) == at}
    passed = db.transmissions("x")
    assert passed["probability"].sum() == pytest.approx(len(adopted) - len(from_outside), rel=0.1)
    credited = passed.filter(pl.col("target").is_in(from_outside))["probability"].sum()
    assert credited < 0.1 * passed["probability"].sum()
    assert all(adopted[int(a)] <= adopted[int(b)] for a, b in passed["source", "target"].rows())


def test_attribution_prefers_recorded_parents_to_followees(db):
    log = build_posts_with_parents(
        ("ann", 0, None, None),
        ("bob", 0.5, "gone", "repost"),  # the original was not collected
        ("cy", 0.6, "bob", "reply"),
        ("di", 0.7, "stranger", "reply"),  # who never used the tag
        ("ed", 0.71, None, None),
    )
    edges = [("cy", "ann"), ("di", "ann"), ("di", "bob"), ("di", "ed"), ("gone", "stranger")]
    db.load(log, build_follows(*edges, *IDLE))
    options = {"step": "1h", "lookback": 24}
    assert db.transmissions("x", **options)["source", "target", "probability", "basis"].rows() == [
        ("gone", "bob", 1, "repost"),
        ("bob", "cy", 1, "reply"),
        ("ann", "di", pytest.approx(0.5), "model"),
        ("bob", "di", pytest.approx(0.5), "model"),
    ]
    explained = db.explain("x", **options)
    assert explained.cascades["user_id", "users", "depth"].rows() == [("gone", 4, 2)]
    assert "needs 10 to be ranked" in explained.evidence[0]


def test_edge_does_not_transmit_before_its_start_date(db):
    log = build_posts(("ann", "x", 0), ("bob", "x", 1), ("cy", "x", 1))
    db.load(log, build_follows(("bob", "ann", 2), ("cy", "ann", 1), *IDLE))
    assert db.transmissions("x", model="ipsi+")["source", "target"].rows() == [("ann", "cy")]


def test_transmissions_count_an_edge_from_its_instant(ranked_database, db, demo_dataset):
    """Half of the transmitting edges start 1 min after their adoption, the rest 1 min before."""
    transmissions = ranked_database.transmissions("spread_fast").with_columns(
        is_late=pl.row_index() % 2 == 0
    )
    dated_edges = transmissions.select(
        follower=pl.col("target").cast(demo_dataset[1]["follower"].dtype),
        followee=pl.col("source").cast(demo_dataset[1]["followee"].dtype),
        since=pl.col("adopted_at") + pl.duration(minutes=2 * pl.col("is_late").cast(int) - 1),
    )
    db.load(demo_dataset[0], demo_dataset[1].join(dated_edges, ["follower", "followee"], "left"))
    remaining = {*db.transmissions("spread_fast")["source", "target"].rows()}
    assert remaining == {*transmissions.filter(is_late=False)["source", "target"].rows()}


def test_reposts_of_same_tag_create_no_model_edge(db):
    db.load(
        build_posts_with_parents(
            ("ann", 0, None, None), ("bob", 1, "ann", "repost"), ("bob", 2, None, None)
        )
    )
    passed = db.transmissions("x", model="ipsi+s")
    assert passed["source", "target", "basis"].rows() == [("ann", "bob", "repost")]


def test_explain_gives_evidence_and_limits_spreaders_to_spreading_verdicts(demo_database):
    reasons = {
        "spread_fast": "more often than chance",
        "one_big_account": "follow one of a few accounts",
        "knitting_circle": "follows among its adopters, where chance",
        "breaking_news": "not closely connected, and at most",
        "barely_used": "does not establish spread",
    }
    explained = {tag: demo_database.explain(tag) for tag in reasons}
    assert all(reasons[tag] in explained[tag].evidence[0] for tag in reasons)
    # Across steps, the burst alone would make the exposed look far keener.
    assert "hardly more often" in repr(explained["breaking_news"])
    assert re.search(r"took it up \d{2,} times", repr(explained["spread_fast"]))
    assert explained["knitting_circle"].figures["rho"] > 0
    assert explained["knitting_circle"].spreaders.is_empty()
    assert demo_database.transmissions("knitting_circle").is_empty()
    star, chains = (explained[tag].figures for tag in ("one_big_account", "spread_fast"))
    assert (star["cascade_users"], star["cascade_depth"]) == (star["users"], 1)
    assert star["structural_virality"] < 2 < chains["structural_virality"]


@pytest.mark.parametrize("tag", ["spread_slowly", "knitting_circle"])
def test_attributed_influence_is_the_sum_of_the_transmissions(demo_database, tag):
    sums = (
        demo_database.transmissions(tag, last="20d").group_by("source").agg(pl.sum("probability"))
    )
    users = demo_database.influencers(tag, "attributed", last="20d").filter(pl.col("influence") > 0)
    expected = pytest.approx(dict(sums.rows()), rel=1e-6, abs=1e-9)  # influence has 9 decimals
    assert dict(users["user_id", "influence"].rows()) == expected


def test_timing_explains_the_rising_curve_of_news_and_not_that_of_spread(demo_database):
    news, spread = (demo_database.explain(tag).exposure for tag in ("breaking_news", "spread_fast"))
    assert news["observed"][1] > 10 * news["observed"][0]
    assert news["observed"][1] == pytest.approx(news["by_timing"][1], rel=0.2)
    assert spread["observed"][1] > 10 * spread["by_timing"][1]
    assert (news["by_timing"] * news["trials"]).sum() == pytest.approx(news["adoptions"].sum())


def test_posts_of_one_instant_make_no_cascade(db):
    db.load(
        build_posts(*[(u, "x", 0.3) for u in range(30)]),
        build_follows(*[(u, u + 1) for u in range(30)]),
    )
    assert db.explain("x").cascades.is_empty()


def test_structural_virality_is_the_mean_distance_between_users():
    rng = np.random.default_rng(0)
    sources = [None, *(int(rng.integers(user)) for user in range(1, 60))]
    trees = cascade_trees.build_trees(pl.DataFrame({"user_key": range(60), "source_key": sources}))
    links = coo_array((np.ones(59), (np.arange(1, 60), sources[1:])), (60, 60))
    distances = csgraph.shortest_path(links.tocsr(), directed=False)
    assert cascade_trees.measure_trees(trees)["users", "depth", "structural_virality"].rows() == [
        (60, distances[0].max(), pytest.approx(distances.sum() / (60 * 59)))
    ]


def test_users_who_are_each_others_source_form_one_tree():
    trees = cascade_trees.build_trees(
        pl.DataFrame({"user_key": [1, 2, 3], "source_key": [2, 1, 2]})
    )
    assert trees["user_key", "depth"].rows() == [(1, 0), (2, 1), (3, 2)]


def test_explain_handles_missing_graph_and_empty_period(db):
    db.load(build_posts(("ann", "x", 0), ("bob", "x", 40), ("bob", "y", 70)))
    explained = db.explain("x", step="1mo")
    assert (explained.verdict, explained.figures["users"]) == ("unclear", 2)
    assert "no follow graph" in explained.evidence[0]
    assert explained.timeline["starts_at", "outside"].rows() == [
        (get_timestamp(0), 1),
        (get_timestamp(31), 1),
        (get_timestamp(61), 0),
    ]
    assert db.explain("y", until=get_timestamp(50)).timeline["adoptions"].sum() == 0


def test_sql_and_a_read_only_file_give_the_same_transmissions(demo_path):
    with hashtagdb.connect(demo_path, read_only=True) as db:
        passed = db.transmissions("spread_fast", step="1d")
        assert len(passed) > 200
        assert_frame_equal(db.sql("from transmissions('#Spread_Fast', step := '1d')"), passed)
        assert db.sql("from transmissions('knitting_circle')").schema == passed.schema
        with pytest.raises(HashtagDBError, match="Did you mean spread_fast"):
            db.sql("from transmissions('spread_fats')")


def test_gephi_gets_its_columns_and_a_handle_only_where_it_names_one_user(db):
    log = build_posts_with_parents(("1", 0, None, None), *[(u, 1, "1", "repost") for u in "234"])
    db.load(log.with_columns(handle=pl.Series(["@ann", "twin", "twin", "2"])))
    edges = db.transmissions("x", gephi=True)
    assert edges.columns[:4] == ["Source", "Target", "Type", "Weight"]
    assert edges.rows() == [("ann", user, "Directed", 1, "repost") for user in "234"]


def test_activity_counts_posts_in_slices_of_whole_steps(db):
    db.load(build_posts(*[("ann", "x", days) for days in range(5)], ("bob", "y", 4)))
    assert db.activity(["#X", "y"], slices=3).rows() == [
        (tag, get_timestamp(days), count)
        for (tag, days), count in zip(
            itertools.product("xy", (0, 2, 4)), (2, 2, 1, 0, 0, 1), strict=True
        )
    ]


def test_command_output_matches_method_result(demo_path, demo_dataset, tmp_path):
    whole = json.loads(run_cli("explain", demo_path, "spread_fast", "--format", "json").stdout)[0]
    part = run_cli("explain", demo_path, "spread_fast", "--part", "exposure", "--format", "csv")
    demo_dataset[0].write_csv(tmp_path / "posts.csv")
    demo_dataset[1].write_csv(tmp_path / "follows.csv")
    files = ["--posts", "posts.csv", "--follows", "follows.csv"]
    edges = run_cli("transmissions", "spread_fast", "--gephi", *files, cwd=tmp_path)
    with hashtagdb.connect(demo_path) as db:
        explained = db.explain("spread_fast")
        assert len(edges.stdout.splitlines()) == 1 + len(db.transmissions("spread_fast"))
    assert edges.stdout.startswith("Source,Target,Type,Weight")
    assert (whole["evidence"], whole["exposure"]) == (
        explained.evidence,
        explained.exposure.to_dicts(),
    )
    assert pl.read_csv(io.StringIO(part.stdout)).rows() == explained.exposure.rows()


def test_odd_text_stays_text_within_80_columns(tmp_path):
    tag, handles = "[red]😀\x1b[2j" + "長" * 50, ["[/bold]", "\u202eשלום", "x" * 90]
    log = build_posts_with_parents(
        ("1", 0, None, None), ("2", 1, "1", "repost"), ("3", 2, "2", "repost")
    )
    with hashtagdb.connect(tmp_path / "s.duckdb") as db:
        db.load(log.with_columns(handle=pl.Series(handles)))
        db.sql("update _store.tags set tag = ?", [tag])
    for name in ("transmissions", "explain"):
        shown = run_cli(name, tmp_path / "s.duckdb", tag, env=AT_80_COLUMNS, check=True).stdout
        assert max(map(cell_len, shown.splitlines())) <= 80
        assert "@[/bold]" in shown
        assert not {"\x1b", "\u202e", "…"} & {*shown}
    assert r"#[red]😀\x1b[2j" in shown


def test_terminal_ranking_shows_tag_activity(demo_path):
    lines = run_cli("rank", demo_path, env=AT_80_COLUMNS).stdout.splitlines()
    start = lines[0].index("activity")
    spark = {line.split()[1]: line[start:].rstrip() for line in lines[2:12]}
    # The bursts are on days 5 and 20 of 30, and there are 8 slices.
    assert (spark["match_day"].index("█"), spark["breaking_news"].index("█")) == (1, 5)
    assert " " not in spark["good_morning"]
