"""`memes` and `influencers`: baselines, trials, odd data, and their three interfaces."""

import io
import os

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from rich.cells import cell_len

import hashtagdb
from hashtagdb import HashtagDBError
from hashtagdb.analysis import batches
from hashtagdb.influence import rankings
from hashtagdb.simulation.network import Network
from tests.helpers import build_follows, build_posts, get_timestamp, run_cli

# id, user, tag, day, reposted id, answered id
THREAD = [
    *[(1, "a", "x", 0, None, None), (2, "a", "x", 1, None, None), (3, "a", "y", 1, None, None)],
    *[(4, "b", "x", 2, 1, None), (5, "b", "x", 3, 2, None), (6, "b", "", 3, None, 2)],
    *[(7, "c", "x", 4, 4, None), (8, "c", "x", 5, None, 3), (9, "d", "", 6, None, 1)],
    *[(10, "a", "x", 7, None, 1), (11, "a", "x", 8, None, None)],
]


@pytest.fixture
def reply_database(db):
    columns = ["id", "user", "tag", "time", "retweet_id", "in_reply_to_status_id"]
    table = pl.DataFrame(
        [(*r[:3], get_timestamp(r[3]), *r[4:]) for r in THREAD], columns, orient="row"
    )
    db.load(table, build_follows(("b", "a"), ("c", "a"), ("d", "a"), ("a", "c"), ("d", "b", 50)))
    return db


@pytest.fixture(scope="module")
def two_post_db():
    """Shared by tests that store nothing."""
    with hashtagdb.connect() as db:
        db.load(build_posts(("a", "talk", 0), ("b", "talk", 1)))
        yield db


@pytest.fixture(scope="module")
def repeat_post_dataset():
    """Posts and follows: three tags, each posted several times by most of 200 users."""
    rng = np.random.default_rng(0)
    rows = [
        (user, f"tag{i}", at)
        for i in range(3)
        for user in range(200)
        for at in rng.uniform(0, 30, rng.poisson(3 + i)).tolist()
    ]
    table = build_posts(*rows).with_row_index("id")
    parents = pl.Series(rng.integers(2 * len(rows), size=len(rows)))
    return table.with_columns(retweet_id=parents), Network.generate_graph(
        rng, 200, community_count=4
    ).list_follows()


def fetch_influences(db, tag, method, **options):
    return dict(db.influencers(tag, method, **options).select("user_id", "influence").rows())


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("followers", {"a": 3, "b": 0, "c": 1}),  # d follows b only after the period
        ("dynamic", {"a": 4, "b": 2, "c": 2}),
        # b took up 2 of a's 4 posts, and d 1. c answered a post of a's that lacks the tag.
        ("diffusion", {"a": 3 / 4, "b": 1 / 2, "c": 0}),
    ],
)
def test_baselines_on_hand_worked_rows(reply_database, method, expected):
    assert fetch_influences(reply_database, "x", method) == expected
    score = reply_database.memes(method, min_users=1)["score"].item()
    assert score == pytest.approx(np.mean(list(expected.values())))


@pytest.mark.parametrize(
    ("options", "method", "min_posts"),
    [
        ({}, "attributed", 1),
        ({"theta": 0.5}, "attributed", 1),
        ({"response_window": "1d"}, "effective-te", 1),
        ({"sample": 0.9, "trials": 2}, "effective-te", 1),
        ({"min_posts": 3}, "effective-te", 3),
        ({"method": "te"}, "te", 2),
        ({"method": "dynamic"}, "dynamic", 2),
    ],
)
def test_influencers_resolves_method_and_min_posts(reply_database, options, method, min_posts):
    rows = reply_database.influencers("x", **options)
    settings = reply_database.last_run.settings
    assert (settings["method"], settings["min_posts"]) == (method, min_posts)
    assert set(rows["descendants"].is_not_null()) == {method == "attributed"}


def test_memes_scores_users_who_post_once(demo_database):
    rows = demo_database.memes()
    assert rows.filter(tag="one_big_account").select("method", "users").row(0) == (
        "effective-te",
        121,
    )
    assert set(rows["tag"][:3]) == {"spread_fast", "spread_slowly", "拡散希望"}


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        (None, {"a": 500, "b": 1, "c": None}),  # c's repost by b is no follower
        (build_follows(("a", "b"), ("c", "b"), ("b", "a")), {"a": 500, "b": 2, "c": 0}),
    ],
)
def test_followers_is_larger_of_reported_and_graph_count(db, edges, expected):
    table = build_posts(("a", "x", 0), ("c", "x", 1), ("b", "x", 2)).with_columns(
        followers_count=pl.Series([500, None, 1]), retweet_user_id=pl.Series([None, "a", "c"])
    )
    db.load(table, edges)
    assert dict(db.influencers("x").select("user_id", "followers").rows()) == expected
    scores = fetch_influences(db, "x", "followers", min_posts=1)
    assert scores == {user: count or 0 for user, count in expected.items()}


def test_memes_suggests_attributed_only_where_most_posts_are_reposts(reply_database):
    reply_database.memes(min_users=1)
    assert "Most posts are reposts" not in " ".join(reply_database.last_run.notes)
    reposts = build_posts(*[(user, "x", 9) for user in range(10)])
    reply_database.load(reposts.with_columns(retweet_user_id=pl.lit("a")))
    reply_database.memes()
    assert "Most posts are reposts" in reply_database.last_run.notes[0]


def test_pagerank_solves_its_equations(reply_database):
    # Columns a to d pass rank on: b to a, c to a and b, d to a. a answers nobody else.
    passing = np.array([[1 / 4] * 4, [1, 0, 0, 0], [1 / 2, 1 / 2, 0, 0], [1, 0, 0, 0]]).T
    expected = np.linalg.solve(np.eye(4) - 0.85 * passing, np.full(4, 0.15 / 4))
    assert fetch_influences(reply_database, "x", "pagerank") == pytest.approx(
        dict(zip("abc", expected[:3], strict=True))
    )


def test_attributed_finds_a_source_who_posted_once(demo_database):
    assert demo_database.influencers("one_big_account", "te").is_empty()
    assert "Left out 121 of the tag's 121 users" in demo_database.last_run.notes[0]
    top = demo_database.influencers("one_big_account").row(0, named=True)
    assert top["posts"] == 1
    assert 0.7 * 120 < top["influence"] <= 120
    assert demo_database.memes("attributed")["tag"][0] == "one_big_account"


@pytest.mark.parametrize(
    ("theta", "alpha"), [(0.5, 1 / 5), (0.8, 2 / 5), (0.81, 3 / 5), (1, 3 / 5)]
)
def test_alpha_and_beta(db, theta, alpha):
    audiences = {"a": 5, "b": 3, "c": 2, "d": 0, "e": 0}
    edges = [(f"fan{i}", user) for user, count in audiences.items() for i in range(count)]
    db.load(build_posts(*[(user, "x", 0) for user in audiences]), build_follows(*edges))
    row = db.memes("followers", min_posts=1, min_users=1, theta=theta)
    assert row.select("alpha", "beta").row(0) == (alpha, 2 / 5)


def test_trials_sample_the_posts_and_then_apply_min_posts(db):
    db.load(build_posts(*[(user, "x", at) for user in range(2000) for at in range(4)]))
    row = db.memes("dynamic", sample=0.5, trials=5).row(0, named=True)
    # Of 16 ways to keep 4 posts, 6 keep 2, 4 keep 3 and 1 keeps all.
    assert row["users"] == pytest.approx(2000 * 11 / 16, rel=0.03)
    assert row["score"] == pytest.approx(28 / 11, rel=0.01)
    assert 0 < row["score_sd"] < 0.05
    assert db.memes("dynamic", sample=0.5, trials=5, seed=1)["score"].item() != row["score"]
    assert db.influencers("x", "dynamic", sample=0.5)["influence_sd"].max() > 0
    assert db.last_run.settings["trials"] == 10
    assert db.memes("dynamic", trials=5).select("score", "score_sd").row(0) == (4, None)


@pytest.mark.parametrize("method", ["effective-te", "te", "pagerank", "diffusion"])
def test_scores_do_not_depend_on_load_order_threads_or_batches(
    repeat_post_dataset, method, monkeypatch
):
    def scores(tables, threads):
        with hashtagdb.connect() as db:
            db.connection.execute(f"set threads = {threads}")
            for table in tables:
                db.load(table)
            db.load(follows=repeat_post_dataset[1])
            return db.memes(method, sample=0.8, trials=2)

    expected = scores([repeat_post_dataset[0]], 2)
    monkeypatch.setattr(batches, "MAX_BATCH_TAG_COUNT", 1)
    shuffled = repeat_post_dataset[0].sample(fraction=1, shuffle=True, seed=0)
    assert_frame_equal(scores([shuffled[:50], shuffled], 1), expected, rel_tol=1e-9, abs_tol=1e-12)


def test_interfaces_agree_and_store_results(repeat_post_dataset, tmp_path):
    path = tmp_path / "talk.duckdb"
    with hashtagdb.connect(path) as db:
        db.load(*repeat_post_dataset)
    with hashtagdb.connect(path, read_only=True) as db:  # so that each computes its own
        tags, users = db.memes(theta=0.5, last="20d"), db.influencers("tag1", "te", widths=[2, 4])
        assert db.sql("from memes(theta := 0.5, last := interval 20 days)").equals(tags)
        assert db.sql("from influencers('#TAG1', 'te', widths := [2, 4])").equals(users)
        each = db.sql("select i.tag from tags, influencers(tags.tag, top := 1) as i order by all")
        assert each["tag"].to_list() == ["tag0", "tag1", "tag2"]
    run_cli(
        "memes", path, "--theta", 0.5, "--last", "20d", "-o", tmp_path / "m.parquet", check=True
    )
    assert pl.read_parquet(tmp_path / "m.parquet").equals(tags)
    printed = run_cli("influencers", path, "tag1", "--method=te", "--widths=2,4", "--format=json")
    assert pl.read_json(io.StringIO(printed.stdout)).rows() == users.rows()
    with hashtagdb.connect(path) as db:
        assert db.sql("from latest_memes").equals(tags)
        db.influencers("tag2")
        assert db.sql("from latest_influencers where tag = 'tag1'").equals(users)
        assert db.memes(theta=0.5, last="20d", top=1).equals(tags[0])
        assert db.last_run.reused


@pytest.mark.parametrize(
    "arguments", ["memes", "influencers tag0", "memes --sample=0.9 --trials=2"]
)
def test_one_shot_tables_fit_80_columns(repeat_post_dataset, tmp_path, arguments):
    repeat_post_dataset[0].write_csv(tmp_path / "posts.csv")
    at_80 = os.environ | {"COLUMNS": "80"}
    result = run_cli(*arguments.split(), "--posts", tmp_path / "posts.csv", env=at_80)
    assert ("descendants" if "tag0" in arguments else "clear of chance") in result.stdout
    assert max(map(cell_len, result.stdout.splitlines())) <= 80


def test_default_method_is_te_without_links(db, repeat_post_dataset):
    db.load(repeat_post_dataset[0].drop("retweet_id"))
    rows = db.memes()
    assert "the method te was used" in db.last_run.notes[0]
    assert rows.equals(db.memes("te"))
    users = db.influencers("tag0")
    assert "the method te was used" in db.last_run.notes[0]
    assert users.equals(db.influencers("tag0", "te"))
    assert db.sql("select distinct method from influence_pairs('tag0')").item() == "te"


@pytest.mark.parametrize("method", ["effective-te", "te"])
@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ([("a", "x", 0), ("a", "x", 1)], "nobody to influence"),
        ([("a", "x", 0.5), ("b", "x", 0.5)], "one instant"),
    ],
)
def test_single_user_or_timestamp_has_no_influence(db, method, rows, note):
    db.load(build_posts(*rows), build_follows(("b", "a")))
    assert set(fetch_influences(db, "x", method, min_posts=1).values()) == {0}
    assert note in " ".join(db.last_run.notes)
    scores = db.memes(method, min_posts=1, min_users=1)
    assert scores.select("score", "alpha", "beta").row(0) == (0, 0, 1)


def test_influence_handles_small_tags_and_tags_outside_period(reply_database):
    assert reply_database.memes().is_empty()
    assert "2 of 2 tags have fewer than 10 users, and" in reply_database.last_run.notes[0]
    assert reply_database.memes("te").is_empty()
    assert (
        "2 of 2 tags have fewer than 10 users with 2 or more posts"
        in reply_database.last_run.notes[0]
    )
    rows = reply_database.memes("dynamic", min_users=2, tags=["Y", "x"])
    assert rows.select("rank", "tag", "users").rows() == [(1, "x", 3), (None, "y", 0)]
    assert reply_database.influencers("y", since=get_timestamp(4)).is_empty()
    assert "Nobody posted" in reply_database.last_run.notes[0]
    assert reply_database.sql("from influence_pairs('y', method := 'te')").is_empty()


def test_too_many_pairs_need_top(reply_database, monkeypatch):
    monkeypatch.setattr(rankings, "MAX_PAIRS", 5)
    with pytest.raises(HashtagDBError, match=r"6 pairs.*top :="):
        reply_database.sql("from influence_pairs('x', method := 'te')")
    assert len(reply_database.sql("from influence_pairs('x', method := 'te', top := 2)")) == 2


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"tag": "talkk"}, "Unknown tag 'talkk'.*Did you mean talk"),
        ({"tag": ["talk"]}, "one tag"),
        ({"tags": ["talk"]}, "leave tags out"),
        ({"method": "magic"}, "Unknown method 'magic'. Choose effective-te, te"),
        ({"method": "followers"}, "needs a follow graph"),
        ({"method": "pagerank"}, "needs reposts or replies"),
        ({"method": "diffusion"}, "needs reposts or replies"),
        ({"method": "attributed"}, "no follow graph"),
        ({"method": "attributed", "sample": 0.5}, "needs all the posts"),
        ({"method": "te", "widths": []}, "1 to 8 bin widths"),
        ({"method": "te", "widths": [1, 0]}, "widths must be at least 1"),
        ({"method": "te", "widths": "1,2.5"}, "widths must be a whole number"),
        ({"method": "te", "widths": [50, 50]}, "add up to 100 slots"),
        ({"method": "te", "oversample": 50}, "the limit is 2,000"),
        ({"method": "te", "response_window": "1h"}, "effective-te alone"),
        ({"widths": [1, 2]}, "bins of the method te"),
        ({"response_window": "soon"}, "length of time"),
        ({"sample": 5}, "5% is 0.05"),
        ({"theta": 0}, "theta is a share"),
        ({"colour": "red"}, "Unknown option 'colour'"),
    ],
)
def test_bad_input_is_named(two_post_db, options, expected_message):
    with pytest.raises(HashtagDBError, match=expected_message):
        two_post_db.influencers(**{"tag": "talk"} | options)


def test_graph_with_mismatched_user_ids_raises_error(db):
    db.load(build_posts(("a", "x", 0), ("b", "x", 1)), build_follows((1, 2)))
    with pytest.raises(HashtagDBError, match="name users the same way"):
        db.memes()
