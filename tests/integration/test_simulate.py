"""The simulator's processes, and what `simulate` stores."""

from datetime import timedelta
from itertools import product

import numpy as np
import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from hashtagdb.simulation import epidemics
from hashtagdb.simulation.cascades import TagPosts
from hashtagdb.simulation.network import Network
from tests.demo_dataset import generate_demo_dataset
from tests.helpers import build_follows, build_posts, fetch_mentions, run_cli

SMALL = {"users": 300, "spreading": 2, "days": 12}

# A diamond with a way back, so that exposures add up and the starter can be caught again.
EDGES = [(0, 1), (0, 2), (1, 3), (2, 3), (3, 0)]
USERS, COPIES, DAYS, LOOKBACK, RHO = 4, 20_000, 7, 3, 0.3


def build_diamond_graphs():
    edges = (np.arange(COPIES)[:, None, None] * USERS + EDGES).reshape(-1, 2)
    size = USERS * COPIES
    offsets = np.searchsorted(edges[:, 0], np.arange(size + 1))
    return Network(offsets, edges[:, 1], np.zeros(size, np.int64), np.ones(size))


def compute_exact_probabilities(scenario):
    """Each user's chance of posting on each day, over every history. A state is the last posts."""
    states, chances = {(0, None, None, None): 1.0}, np.zeros((DAYS, USERS))
    chances[0, 0] = 1

    def chance(last, user, day):
        if last[user] is not None and scenario != "sis":
            return 0.5 if scenario == "si+" else 0
        seen = [last[a] for a, b in EDGES if b == user and last[a] is not None]
        return 1 - (1 - RHO) ** sum(scenario == "si" or day - on < LOOKBACK for on in seen)

    for day in range(1, DAYS):
        following = {}
        for last, weight in states.items():
            each = np.array([chance(last, user, day) for user in range(USERS)])
            chances[day] += weight * each
            for posted in product([False, True], repeat=USERS):
                if likelihood := np.where(posted, each, 1 - each).prod():
                    state = tuple(day if did else on for did, on in zip(posted, last, strict=True))
                    following[state] = following.get(state, 0) + weight * likelihood
        states = following
    return chances


@pytest.mark.parametrize("scenario", ["si", "si+", "sis"])
def test_mean_curve_matches_exact_solution(scenario):
    rng, network = np.random.default_rng(0), build_diamond_graphs()
    starts = TagPosts(np.arange(COPIES) * USERS, np.zeros(COPIES, np.int64))
    if scenario == "si":
        uses = epidemics.simulate_si(rng, network, starts, RHO, DAYS)
    else:
        uses = epidemics.simulate_recurring_posts(
            rng, network, starts, RHO, DAYS, LOOKBACK, scenario == "sis"
        )
    mean = np.bincount(uses.day * USERS + uses.user % USERS, minlength=DAYS * USERS) / COPIES
    exact = compute_exact_probabilities(scenario)
    assert exact[2, 3] == pytest.approx(1 - (1 - RHO**2) ** 2)
    exact = exact.ravel()
    assert (np.abs(mean - exact) <= 4 * np.sqrt(exact * (1 - exact) / COPIES) + 1e-12).all()


@pytest.mark.parametrize(("rho", "days"), [(0, [0]), (1, [0, 1, 1, 2])])
def test_simulate_si_handles_extreme_rates(rho, days):
    starts = TagPosts(np.array([0]), np.array([0]))
    uses = epidemics.simulate_si(
        np.random.default_rng(0), build_diamond_graphs(), starts, rho, DAYS
    )
    assert uses.day.tolist() == days


@pytest.mark.parametrize("scenario", ["si", "SIMUL-SI+", "sis", "lookalikes"])
def test_simulate_stores_ground_truth_and_posts(db, scenario):
    truth = db.simulate(scenario, **SMALL, rho="0.1,0.2")
    assert db.sql("from simulated_truth").equals(truth)
    assert truth["rho"][:2].is_between(0.1, 0.2).all()
    assert truth["rho"][2:].to_list() == [0] * 8
    stored = db.sql("select tag, users, posts from tags order by tag")
    assert stored.rows() == truth.select(stored.columns).sort("tag").rows()


def test_simulation_is_determined_by_seed():
    def simulated(seed):
        with hashtagdb.connect() as db:
            return db.simulate(**SMALL, seed=seed).rows(), fetch_mentions(db)

    assert simulated(1) == simulated(1) != simulated(2)


def test_epsilon_adds_external_adopters(db):
    truth = db.simulate("si", users=2000, spreading=3, days=20, rho=0, epsilon=0.01)
    users = truth.filter(kind="spreading")["users"]
    assert users.mean() == pytest.approx(2000 * (1 - 0.99**20), rel=0.1)


def test_simulate_accepts_loaded_follows_file_or_database(tmp_path):
    ring = build_follows(
        *[(f"u{(n + step) % 60}", f"u{n}") for n in range(60) for step in (1, 2, 3)]
    )
    ring.write_csv(tmp_path / "ring.csv")
    with hashtagdb.connect(tmp_path / "study.duckdb") as demo_database:
        demo_database.load(build_posts(("u1", "real", 0)), ring)
    results = []
    for graph in (None, ring, tmp_path / "ring.csv", tmp_path / "study.duckdb"):
        with hashtagdb.connect() as db:
            if graph is None:
                db.load(follows=ring)
            db.simulate(graph=graph, spreading=2)
            assert db.info()["follows"].item() == len(ring)
            results.append(fetch_mentions(db))
    assert all(each == results[0] for each in results)
    assert {user for user, _, _ in results[0]} <= {*ring["follower"]}


def test_posts_start_once_every_dated_edge_exists(db):
    db.load(follows=build_follows(*[(n + 1, n, 400 + n) for n in range(40)]))
    db.simulate(spreading=1)
    assert db.sql("select min(posted_at) > (select max(since) from follows) from posts").item()


def test_simulated_posts_never_join_real_ones(db):
    db.load(build_posts(("ann", "real", 0)), build_follows(("bob", "ann")))
    with pytest.raises(HashtagDBError, match="never mixed"):
        db.simulate()
    assert len(fetch_mentions(db)) == 1
    db.load(build_posts(("bob", "real", 1)))


def test_real_posts_never_join_simulated_ones(db):
    db.simulate(**SMALL)
    before = fetch_mentions(db)
    with pytest.raises(HashtagDBError, match="holds simulated posts"):
        db.load(build_posts(("ann", "real", 0)))
    with pytest.raises(HashtagDBError, match="never mixed"):
        db.simulate(**SMALL)
    assert fetch_mentions(db) == before


def test_demo_stores_ground_truth(tmp_path):
    run_cli("demo", tmp_path / "demo.duckdb", check=True)
    with hashtagdb.connect(tmp_path / "demo.duckdb") as db:
        assert db.sql("select sum(posts) from simulated_truth").item() == len(
            generate_demo_dataset()[0]
        )
        assert db.evaluate(methods="ipsi+")["precision"].item() == 1
        with pytest.raises(HashtagDBError, match="holds simulated posts"):
            db.load(build_posts(("ann", "real", 0)))


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"rho": 1.5}, "rho is a rate from 0 to 1 .* not 1.5"),
        ({"rho": "0.1,-2"}, "rho is a rate from 0 to 1 .* not '-2'"),
        ({"epsilon": "5%"}, "epsilon is a rate from 0 to 1 .* not '5%'"),
        ({"epsilon": float("nan")}, "epsilon is a rate"),
        ({"rho": [0.1, 0.2, 0.3]}, "one rate or a range"),
        ({"scenario": "sir"}, "Unknown scenario 'sir'"),
        ({"scenario": "demo", "days": 5}, "Leave days out"),
        ({"scenario": "confounders", "delay": "soon"}, "delay must be a length .* not 'soon'"),
        ({"scenario": "confounders", "delay": 15}, "delay must be a length .* not '15'"),
        ({"scenario": "confounders", "delay": "0min,1h"}, "delay must be a length .* not '0min'"),
        ({"scenario": "confounders", "delay": "1h,2h,3h"}, "one length of time or a range"),
        ({"scenario": "si", "delay": "1h"}, "si runs in whole days and has no delay"),
        ({"scenario": "demo", "delay": "1h"}, "Leave delay out"),
        ({"users": 5}, "users must be at least 100"),
        ({"days": 10**6}, "days can be at most"),
        ({"users": 200, "graph": build_follows((1, 2))}, "either it or graph"),
        ({"graph": "missing.csv"}, "missing.csv"),
    ],
)
def test_invalid_input_raises_error_and_leaves_database_unchanged(db, options, expected_message):
    with pytest.raises(HashtagDBError, match=expected_message):
        db.simulate(**options)
    db.load(build_posts(("ann", "real", 0)))


def test_tags_that_never_spread_are_not_called_viral(db):
    truth = db.simulate("lookalikes", users=3000)
    found = pl.col("verdict").is_in(["viral", "broadcast"]).mean()
    shares = dict(db.rank().join(truth, "tag").group_by("kind").agg(found).rows())
    assert shares.pop("spreading") >= 0.9
    assert shares.keys() == {"news", "heavy_posters", "niche", "local_bursts", "noise"}
    assert np.mean([*shares.values()]) <= 0.05


@pytest.mark.parametrize("scenario", ["confounders", "lookalikes"])
def test_delay_is_median_time_from_post_to_response(db, scenario):
    pairs = build_follows(*[(f"follower{index}", f"source{index}") for index in range(2000)])
    truth = db.simulate(scenario, graph=pairs, spreading=10, days=100, rho=1, delay="15min")
    delays = db.sql(
        "select source.tag, epoch(response.posted_at - source.posted_at) as seconds"
        " from mentions as source join follows on source.user_id = follows.followee"
        " join mentions as response on response.user_id = follower and response.tag = source.tag"
    ).join(truth.filter(kind="spreading"), "tag")
    assert delays["seconds"].median() == pytest.approx(900, rel=0.15)


def test_confounders_store_delay_and_network_share_in_truth(db):
    delay = ("2h", timedelta(minutes=5))
    truth = db.simulate("confounders", users=500, spreading=5, days=12, rho=0.1, delay=delay)
    stored = db.sql("from simulated_truth")
    assert stored.drop("median_delay").equals(truth.drop("median_delay"))
    assert stored["median_delay"].drop_nulls().is_between(300, 7200).all()
    assert dict(truth["kind"].value_counts().rows()) == {"spreading": 5} | dict.fromkeys(
        ["broadcast", "news_with_hub", "news_then_follow", "live_event", "habit"], 4
    )
    has_spread = truth["kind"].is_in(["spreading", "broadcast"])
    assert has_spread.equals(truth["median_delay"].is_not_null())
    assert has_spread.equals(truth["network_share"] > 0)
    assert truth.filter(kind="spreading")["rho"].to_list() == [0.1] * 5
    assert db.evaluate(methods="count", min_users=1)["tags"].item() == len(truth)


def test_confounders_are_determined_by_seed():
    def simulate_confounders(seed):
        with hashtagdb.connect() as db:
            truth = db.simulate("confounders", **SMALL, seed=seed)
            return truth.rows(), fetch_mentions(db), db.sql("from follows order by all").rows()

    assert simulate_confounders(1) == simulate_confounders(1) != simulate_confounders(2)


def test_confounders_add_follows_only_to_copy_of_graph(tmp_path):
    ring = build_follows(
        *[(f"u{(n + step) % 300}", f"u{n}") for n in range(300) for step in (1, 2)]
    )
    source_path, copy_path = tmp_path / "source.duckdb", tmp_path / "copy.duckdb"
    with hashtagdb.connect(source_path) as source:
        source.load(follows=ring)
        with pytest.raises(HashtagDBError, match="confounders adds follows"):
            source.simulate("confounders")
        assert source.info().select("posts", "follows").row(0) == (0, len(ring))
    source_bytes = source_path.read_bytes()

    options = "--scenario=confounders", "--spreading=5", "--delay=5min,1h", "--graph", source_path
    result = run_cli("simulate", copy_path, *options, check=True)
    assert source_path.read_bytes() == source_bytes
    with hashtagdb.connect(copy_path) as copy:
        added_count = copy.sql("select sum(added_follows)::bigint from simulated_truth").item()
        counts = copy.sql("select count(*) - count(since), count(since) from follows").row(0)
        count_after_post = copy.sql(
            "select count(*) from follows semi join mentions"
            " on follower = user_id and epoch(since - posted_at) between 59 and 3601"
        ).item()
    assert counts == (len(ring), added_count)
    assert count_after_post == added_count > 0
    assert f"added {added_count:,} dated follows" in result.stderr
    assert "news_then_follow" in result.stdout


def test_confounders_run_on_graph_with_one_edge(db):
    truth = db.simulate("confounders", graph=build_follows(("bob", "ann")), spreading=3, days=2)
    assert truth["rho"].is_between(0, 1).all()
    assert truth["posts"].sum() == len(fetch_mentions(db))
