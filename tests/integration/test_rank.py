"""Rankings of planted truths, and what `rank` does with its options."""

import numpy as np
import polars as pl
import pytest

from hashtagdb import HashtagDBError
from hashtagdb.simulation import cascades
from hashtagdb.simulation.network import Network
from hashtagdb.spread import fitting
from tests import reference
from tests.helpers import build_follows, build_posts, get_timestamp, rank_dataset


def get_verdicts(ranking):
    return dict(ranking.select("tag", "verdict").rows())


def test_demo_verdicts_match_ground_truth(demo_database):
    ranking = demo_database.rank()
    assert get_verdicts(ranking) == {
        "one_big_account": "broadcast",
        "spread_fast": "viral",
        "拡散希望": "viral",
        "spread_slowly": "viral",
        "knitting_circle": "community",
        "breaking_news": "external",
        "match_day": "external",
        "good_morning": "external",
        "heavy_posters": "external",
        "barely_used": "unclear",
    }
    assert ranking["tag"][1:4].to_list() == ["spread_fast", "拡散希望", "spread_slowly"]
    assert ranking["rank"].to_list() == list(range(1, 11))
    assert ranking["verdict"][4] == "unclear"
    assert (ranking["network_share"] >= 0.05).to_list() == [True] * 4 + [False] * 6
    assert ranking["converged"].all()
    discrete = demo_database.rank("ipsi+")
    assert get_verdicts(discrete) == get_verdicts(ranking)
    assert discrete["network_share"].is_not_null().to_list() == [True] * 4 + [False] * 6
    assert discrete["converged"].all()


def test_paper_mode_mistakes_news_for_spread(demo_database):
    ranking = demo_database.rank(paper=True)
    order = ranking["tag"].to_list()
    assert order.index("breaking_news") < order.index("spread_slowly")
    assert ranking["rho"].is_sorted(descending=True)
    assert ranking["verdict"].null_count() == len(ranking)


def test_correlated_activity_is_not_classified_as_spread():
    rng = np.random.default_rng(0)
    network, tags = Network.generate_graph(rng, 3000), {}
    for i in range(20):
        season = rng.uniform(3, 20, 20)[network.community]
        users = cascades.sample_adopters(rng, network.activity, rng.exponential(1, 1000))
        tags[f"together{i}"] = {user: season[user] + delay for user, delay in users.items()}
    for i, delay in enumerate((0.003, 0.3, 3)):
        seeds = cascades.sample_adopters(rng, network.activity, rng.uniform(0, 20, 120))
        tags[f"spread{i}"] = cascades.simulate_cascade(rng, network, seeds, 0.06, delay)
    ranking = rank_dataset(cascades.build_posts(tags), network.list_follows())
    assert set(ranking.filter(verdict="viral")["tag"]) == {"spread0", "spread1", "spread2"}


@pytest.mark.parametrize("model", ["ipsi", "ipsi+", "ipsi+s"])
@pytest.mark.parametrize("paper", [True, False])
def test_rank_equals_the_reference_from_raw_rows_to_rates(model, paper):
    rng = np.random.default_rng(3)
    network = Network.generate_graph(rng, 120, community_count=2)
    seeds = cascades.sample_adopters(rng, network.activity, rng.uniform(0, 8, 15))
    rows = [*cascades.simulate_cascade(rng, network, seeds, 0.15, 0.7).items(), *seeds.items()]
    rows += [(user, at + 2.5) for user, at in rows[:20]]
    ranking = rank_dataset(
        build_posts(*[(user, "tag", at) for user, at in rows]),
        network.list_follows(),
        **{"model": model, "paper": paper, "step": "1d", "lookback": 2, "delta": 0.6},
        **{"since": get_timestamp(1), "until": get_timestamp(9)},
    )
    edges = [(*edge, None) for edge in network.list_follows().rows()]
    cells = reference.count_trials([(*row, True) for row in rows], edges, model, 2, paper, 1, 9)
    cells = reference.pool_steps(cells) if paper else cells
    rho, epsilon = reference.fit_em(cells, 0.6)
    at_risk = [sum(counts) for counts in cells.values()]
    assert ranking["rho"].item() == pytest.approx(rho, rel=1e-6)
    mean_epsilon = np.average([epsilon[t] for t, _ in cells], weights=at_risk)
    assert ranking["epsilon"].item() == pytest.approx(mean_epsilon, rel=1e-6)
    likelihood = reference.compute_log_likelihood(cells, 0.6, rho, epsilon)
    assert ranking["log_likelihood"].item() == pytest.approx(likelihood, rel=1e-9)


def test_q_values_are_benjamini_and_hochbergs(ranked_database):
    p, q = ranked_database.rank().sort("p_value").select("p_value", "q_value").to_numpy().T
    scaled = p * len(p) / np.arange(1, len(p) + 1)
    assert q == pytest.approx(np.minimum.accumulate(scaled[::-1])[::-1])


def test_known_reposts_show_a_broadcast_that_the_graph_does_not():
    fans = [
        (f"p{i}", f"fan{i}", "tag", get_timestamp(1 + i), "p" if i < 8 else None) for i in range(11)
    ]
    table = pl.DataFrame(
        [("p", "star", "tag", get_timestamp(0), None), *fans],
        schema=["id", "user", "tag", "time", "retweet_id"],
        orient="row",
    )
    row = rank_dataset(table, build_follows(("fan0", "fan1"))).row(0, named=True)
    assert row["verdict"] == "broadcast"
    assert [row["repost_share"], row["top_source_share"]] == pytest.approx([8 / 12] * 2)


# Following a hub that every user follows is no evidence, so 900 users do not follow it.
STAR = build_follows(
    *[(fan, 0) for fan in range(1, 101)], *[(1000 + i, 1000 + (i + 1) % 900) for i in range(900)]
)
FANS = [(fan, "tag", 20 + fan / 720) for fan in range(1, 51)]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([(0, "tag", 20), *FANS], {}),
        ([(0, "tag", 20), *FANS], {"step": "1min"}),
        ([(0, "tag", 20), *FANS], {"model": "ipsi+", "step": "1h"}),
        ([(0, "tag", 10), (0, "tag", 20), *FANS], {}),
        ([(0, "tag", 19.99), *FANS], {"since": get_timestamp(20)}),
        ([(0, "tag", 1), *((fan, "tag", 1 + fan**2 / 500) for fan in range(1, 51))], {}),
        ([(user, "tag", int(user > 46)) for user in range(51)], {}),
    ],
    ids=[
        "in 100 minutes",
        "short step",
        "ipsi+",
        "used before",
        "just before since",
        "slow",
        "dates only",
    ],
)
def test_rank_classifies_star_graph_as_broadcast(rows, options):
    assert rank_dataset(build_posts(*rows), STAR, **options)["verdict"].item() == "broadcast"


@pytest.mark.parametrize("hub_days", [[20.035], np.arange(10, 21, 0.5).tolist(), [5]])
def test_late_constant_or_stale_hub_is_not_source(hub_days):
    rows = [*((0, "tag", at) for at in hub_days), *FANS]
    assert rank_dataset(build_posts(*rows), STAR, step="1h")["verdict"].item() != "broadcast"


def test_single_timestamp_or_adopters_outside_graph_give_unclear():
    star = build_follows(*[(str(fan), "0") for fan in range(1, 300)])
    at_once = [(str(user), "at_once", 1) for user in range(300)]
    strangers = [(f"x{user}", "strangers", user / 100) for user in range(300)]
    ranking = rank_dataset(build_posts(*at_once, *strangers), star)
    assert get_verdicts(ranking) == {"at_once": "unclear", "strangers": "unclear"}
    assert ranking.filter(tag="strangers")["rho"].item() is None
    assert ranking["repost_share"].null_count() == 2


def test_large_tag_is_tested_on_seeded_sample(demo_database, monkeypatch):
    monkeypatch.setattr(fitting, "MAX_TESTED_LINKS", 60)
    first, second = (
        demo_database.rank(seed=seed, tags="spread_fast").row(0, named=True) for seed in (1, 2)
    )
    assert first["p_value"] != second["p_value"]
    assert (first["verdict"], first["rho"]) == ("viral", second["rho"])


def test_tags_and_top_only_filter_the_output(demo_database):
    some = demo_database.rank(tags=["#Match_Day", "spread_fast"])
    everything = demo_database.rank()
    assert some.equals(everything.filter(pl.col("tag").is_in(["match_day", "spread_fast"])))
    assert demo_database.rank(top=3).equals(everything.head(3))


def test_requested_tag_below_min_users_is_unclear(demo_database):
    ranking = demo_database.rank(min_users=20, tags=["barely_used", "spread_fast"])
    assert ranking.schema == demo_database.rank().schema
    assert ranking.select("rank", "tag", "verdict", "users").row(1) == (
        None,
        "barely_used",
        "unclear",
        14,
    )


@pytest.mark.parametrize("paper", [True, False])
def test_no_eligible_tag_gives_empty_ranking_with_note(demo_database, paper):
    ranking = demo_database.rank(min_users=10**6, paper=paper)
    assert ranking.shape == (0, 21)
    assert "10 of 10 tags have fewer than 1000000 users" in demo_database.last_run.notes[0]


@pytest.mark.parametrize(
    ("options", "expected_note"),
    [({"step": "1mo"}, "shorter step"), ({"step": "10min", "lookback": 1}, "longer lookback")],
)
def test_unsuitable_step_adds_note(demo_database, options, expected_note):
    demo_database.rank("ipsi+")
    assert demo_database.last_run.notes == []
    demo_database.rank(step=options["step"])
    assert demo_database.last_run.notes == []
    demo_database.rank("ipsi+", **options)
    assert expected_note in " ".join(demo_database.last_run.notes)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"model": "sir"}, "Unknown model 'sir'. Choose continuous, ipsi"),
        ({"tags": ["spread_fats"]}, "Unknown tag 'spread_fats'.*Did you mean spread_fast"),
        ({"delta": 1}, "delta .* got 1"),
        ({"delta": float("nan")}, "delta"),
        ({"lookback": 0}, "lookback must be at least 1"),
        ({"lookback": 2.5}, "lookback must be a whole number"),
        ({"min_users": "many"}, "min_users"),
        ({"top": -1}, "top"),
        ({"step": "6"}, "step must be a length of time"),
        ({"last": "6M"}, "last must be a length of time"),
        ({"last": "300000y"}, "last must be a length of time"),
        ({"until": "0001-01-01"}, "period is empty"),
        ({"step": "-1d"}, "step must be a length of time"),
        ({"step": "1s"}, "Choose a longer step"),
        ({"last": "a while"}, "last must be a length of time"),
        ({"since": "yesterday"}, "Cannot read since"),
        ({"since": "2024-03-05", "last": "1d"}, "only one"),
        ({"since": "2024-03-05", "until": "2024-03-05"}, "period is empty"),
        ({"since": "2030-01-01"}, "period is empty.*run from 2024-03-01"),
        ({"until": "2020-01-01"}, "period is empty"),
        ({"until": "2020-01-01", "last": "1d"}, "period is empty"),
        ({"where": "colour = 'red'"}, "(?s)colour.*columns are post_key"),
        ({"where": "true; drop table runs"}, "Cannot apply where"),
        ({"where": "false"}, "leave no post"),
    ],
)
def test_impossible_options_are_named_and_nothing_is_stored(
    demo_database, options, expected_message
):
    with pytest.raises(HashtagDBError, match=expected_message):
        demo_database.rank(**options)
    assert demo_database.info()["runs"].item() == 0


def test_missing_data_is_named(db):
    with pytest.raises(HashtagDBError, match="no posts"):
        db.rank()
    db.load(build_posts(("a", None, 0), ("b", "", 1)))
    with pytest.raises(HashtagDBError, match="No post has a hashtag"):
        db.rank()
    db.load(build_posts(("a", "tag", 0)))
    with pytest.raises(HashtagDBError, match=r"no follow graph.*--follows"):
        db.rank()
    db.load(follows=build_follows((1, 2)))
    with pytest.raises(HashtagDBError, match="name users the same way"):
        db.rank()


def test_rank_gives_mean_rho_and_true_delay_of_broadcast_that_reaches_most_followers():
    delays = np.random.default_rng(0).exponential(0.1, 90)
    fans = [(fan, "tag", 20 + delay) for fan, delay in enumerate(delays, start=1)]
    # Each of the hub's 100 followers has 9 followers, none of whom adopts.
    graph = build_follows(
        *[(fan, 0) for fan in range(1, 101)], *[(1000 + i, 1 + i % 100) for i in range(900)]
    )
    rows = build_posts((0, "tag", 20), *fans, (1000, "other", 15), (1001, "other", 25))
    row = rank_dataset(rows, graph).row(0, named=True)
    assert row["verdict"] == "broadcast"
    assert row["rho"] == pytest.approx(90 / (100 + 9 * 90), rel=0.1)
    assert row["median_delay"].total_seconds() == pytest.approx(np.median(delays) * 86400, rel=0.2)
