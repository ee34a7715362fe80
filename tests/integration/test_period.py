"""The period, the step, and the filters on posts and users."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from hashtagdb import HashtagDBError
from tests.helpers import build_follows, build_posts, get_timestamp, rank_dataset


def resolve_settings(db, days, **options):
    db.load(
        build_posts(*[(user, "tag", at) for user, at in enumerate(days)]), build_follows((0, 1))
    )
    db.rank(min_users=1, **options)
    return db.last_run.settings


@pytest.mark.parametrize(
    ("days", "step"),
    [
        (np.linspace(0, 0.3, 2000), "1min"),
        (np.linspace(0, 3, 2000), "10min"),
        (np.linspace(0, 20, 2000), "1h"),
        (np.linspace(0, 40, 2000), "6h"),
        (np.linspace(0, 400, 2000), "1d"),
        (np.linspace(0, 3000, 2000), "7d"),
        (np.linspace(0, 4000, 2000), "1mo"),
        ([0, 1, 2, 3, 4], "1d"),
        ([0, 2, 5, 9], "1d"),
        ([0], "1d"),
        ([0, 10], "1d"),
        ([0, 10, 25, 33], "1d"),
        ([0, 7, 14, 21], "7d"),
        ([0, 31, 61, 92], "1mo"),
        (np.arange(48) / 24, "1h"),
    ],
)
def test_default_step_depends_on_span_and_timestamp_resolution(db, days, step):
    assert resolve_settings(db, [float(at) for at in days])["step"] == step
    assert db.info()["default_step"].item() == step


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("7d", [1, 2, 2, 5, 6]),  # weeks start on Thursday, as 1970 did
        ("month", [1, 1, 1, 1, 2]),
        ("1mo", [1, 1, 1, 1, 2]),
    ],
)
def test_steps_are_aligned_to_the_epoch(db, step, expected):
    db.load(build_posts(*[(user, "tag", at) for user, at in enumerate((5.9, 6, 12.9, 30.9, 35))]))
    steps = db.sql("select t from tau('tag', step := ?) order by user_id", [step])
    assert steps["t"].to_list() == expected


def test_times_before_1970_fall_in_their_own_steps(db):
    times = [datetime(1969, 12, 31, 23), datetime(1970, 1, 1, 1)]
    db.load(pl.DataFrame({"user": ["a", "b"], "tag": "tag", "time": times}))
    assert db.sql("select t from tau('tag', step := '1d') order by t")["t"].to_list() == [1, 2]


def test_outliers_at_both_ends_are_excluded_and_reported(db):
    settings = resolve_settings(db, [-900, *np.linspace(0, 10, 400).tolist(), 700, 701])
    assert (settings["first_at"], settings["last_at"]) == (
        get_timestamp(0).isoformat(),
        get_timestamp(10).isoformat(),
    )
    assert settings["population"] == 401  # one stray's author is in the graph
    assert "3 stray" in db.last_run.notes[0]
    db.rank(min_users=1, since=get_timestamp(-900), until=get_timestamp(702))
    assert db.last_run.settings["population"] == 403
    assert not any("stray" in note for note in db.last_run.notes)


@pytest.mark.parametrize("tail", [[19], [700] * 5])
def test_near_or_dense_tail_is_not_outlier(db, tail):
    settings = resolve_settings(db, [*np.linspace(0, 10, 400).tolist(), *tail])
    assert settings["last_at"] == get_timestamp(tail[0]).isoformat()


def build_collection(original_days, parent_column="retweet_id"):
    """Build 200 posts in days 0 to 7, of which the first refer to originals at `original_days`."""
    days = [*original_days, *np.linspace(0, 7, 200).tolist()]
    parent_ids = pl.int_range(pl.len()) - len(original_days)
    return build_posts(*((index, "tag", at) for index, at in enumerate(days))).with_columns(
        pl.when(parent_ids.is_between(0, len(original_days) - 1))
        .then(parent_ids + 1)
        .alias(parent_column),
        id=pl.int_range(pl.len()) + 1,
    )


@pytest.mark.parametrize(
    ("original_days", "parent_column"),
    [
        ([-19000], "retweet_id"),
        ([-60, -30, -9, -4, -2, -1, -0.1], "quote_id"),
        (np.linspace(-40, -0.01, 90).tolist(), "reply_to_id"),
    ],
)
def test_referenced_originals_before_collection_are_history(db, original_days, parent_column):
    repeated_post = build_posts((0, "tag", 3))
    db.load([build_collection(original_days, parent_column), repeated_post], build_follows((1, 0)))
    assert db.info().select("first_mention", "stray_mentions").row(0) == (get_timestamp(0), 0)
    ranking = db.rank()
    assert db.last_run.settings["first_at"] == get_timestamp(0).isoformat()
    assert f"{len(original_days)} mention(s) are in older posts" in db.last_run.notes[0]
    assert ranking.equals(db.rank(since=get_timestamp(0)))
    assert db.sql("select is_first from tau('tag') where user_id = '0'").rows() == [(False,)]


def test_unreferenced_post_among_old_originals_does_not_start_the_period(db):
    db.load([build_collection(range(-60, 0, 3)), build_posts(("other", "tag", -40))])
    assert db.info()["first_mention"].item() == get_timestamp(0)


@pytest.mark.parametrize(
    "table",
    [build_collection([-1]), build_collection([-3]).head(8), build_collection([-9] * 200)],
    ids=["near the start", "few later posts", "half of the posts"],
)
def test_first_originals_of_complete_log_stay_in_period(db, table):
    db.load(table)
    assert db.info()["first_mention"].item() == table["time"].min()


def test_filter_that_keeps_only_old_originals_ranks_them(db):
    db.load(build_collection([-60, -50, -40]), build_follows((1, 0)))
    assert db.rank(min_users=1, where="posted_at < '2024-02-01'")["users"].item() == 3


def test_last_ends_at_newest_mention_after_gap_but_not_at_future_date(db):
    old_rows = [(index, "old", at) for index, at in enumerate(np.linspace(0, 10, 600).tolist())]
    new_rows = [(0, "new", 70), (1, "new", 70.5), (2, "misdated", 50_000)]
    db.load(build_posts(*old_rows, *new_rows), build_follows((1, 0)))
    assert db.rank(min_users=1, last="7d")["tag"].to_list() == ["new"]
    assert db.last_run.settings["last_at"] == get_timestamp(70.5).isoformat()
    assert not any("cover only" in note for note in db.last_run.notes)


def test_last_counts_back_from_the_end_of_the_period(db):
    assert resolve_settings(db, range(20), last="7d")["steps"] == 7
    assert db.rank(min_users=1, last=timedelta(days=7))["users"].item() == 7
    assert db.rank(min_users=1, last="3d", until=get_timestamp(10))["users"].item() == 3


def test_since_is_inclusive_and_until_is_exclusive(demo_database):
    first = demo_database.rank(since="2024-03-05", until="2024-03-20")
    assert demo_database.last_run.settings["steps"] == 15 * 24
    assert first.equals(demo_database.rank(since=date(2024, 3, 5), until="2024-03-20T09:00+09:00"))
    assert demo_database.last_run.reused


def test_period_far_beyond_data_adds_note(demo_database):
    demo_database.rank(until="2025-01-01")
    assert "count it as silence" in " ".join(demo_database.last_run.notes)


def test_where_equals_never_having_loaded_those_posts(db, demo_dataset):
    everything = demo_dataset[0].with_columns(
        lang=pl.when(pl.int_range(pl.len()) % 4 == 0).then(pl.lit("de")).otherwise(pl.lit("en")),
        likes=pl.int_range(pl.len()) % 50,
    )
    db.load(everything, demo_dataset[1], keep_columns="likes")
    kept = everything.filter(pl.col("lang") == "en", pl.col("likes") >= 5)
    assert db.rank(where="lang = 'en' and likes >= 5 -- no bots").equals(
        rank_dataset(kept, demo_dataset[1])
    )


def test_excluding_users_equals_never_having_loaded_them(demo_database, demo_dataset):
    bots = list(range(0, 6000, 7))
    is_human = ~pl.any_horizontal(pl.col("^(user_id|follower|followee)$").is_in(bots))
    expected = rank_dataset(*(frame.filter(is_human) for frame in demo_dataset))
    assert demo_database.rank(exclude_users=pl.Series([*bots, -1])).equals(expected)
    assert "1 of the names in exclude_users" in demo_database.last_run.notes[0]


def test_users_can_be_excluded_by_handle(db):
    table = build_posts((1, "tag", 0), (2, "tag", 1), (3, "tag", 2))
    db.load(table.with_columns(handle=pl.Series(["Bot", "b", "c"])), build_follows((2, 3)))
    assert db.rank(min_users=1, exclude_users="@bot")["users"].item() == 2


def test_last_matches_equivalent_since(demo_database):
    by_length = demo_database.rank(last="10d", until=get_timestamp(25))
    first_at = demo_database.last_run.settings["first_at"]
    assert by_length.equals(demo_database.rank(since=get_timestamp(15), until=get_timestamp(25)))
    assert first_at == get_timestamp(15).isoformat()


@pytest.mark.parametrize(
    "content",
    ["1\r\n\r\n 2\r\n", "\ufeffUser ID\n1\n2", 'why;user_id\nspam;1\n"a;b";2\n'],
)
def test_users_can_be_excluded_by_a_file(demo_database, tmp_path, content):
    (tmp_path / "bots.csv").write_text(content, encoding="utf-8", newline="")
    demo_database.rank(exclude_users=tmp_path / "bots.csv")
    assert demo_database.last_run.settings["exclude_users"] == ["1", "2"]


def test_user_file_with_several_unnamed_columns_raises_error(demo_database, tmp_path):
    (tmp_path / "bots.csv").write_text("1,spam\n2,spam\n")
    with pytest.raises(HashtagDBError, match="several columns"):
        demo_database.rank(exclude_users=str(tmp_path / "bots.csv"))


def test_where_ignores_registered_frame_named_posts(demo_database):
    expected = demo_database.rank(where="posts.user_id < '5'")
    demo_database.connection.register("posts", pl.DataFrame({"a": [1]}))
    assert demo_database.rank(where="posts.user_id < '5'").equals(expected)
