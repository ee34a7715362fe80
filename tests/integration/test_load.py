"""What a load stores, from any kind of table."""

from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import START, build_follows, build_posts, fetch_mentions, get_timestamp

TABLE = pl.DataFrame(
    {"user": [7, 2**62], "tag": ["A", "b"], "time": [datetime(2024, 3, 1, 9), datetime(2024, 3, 2)]}
)
MENTIONS = [(str(2**62), "b", "2024-03-02 00:00:00"), ("7", "a", "2024-03-01 09:00:00")]


def fetch_contents(db):
    views = ("posts", "mentions", "follows", "users", "tags", "rejects", "loads")
    return [db.sql(f"from {view} order by all").rows() for view in views]


@pytest.mark.parametrize(
    "convert",
    [
        pl.DataFrame.clone,
        pl.DataFrame.lazy,
        pl.DataFrame.to_arrow,
        pl.DataFrame.to_pandas,
        lambda table: table.to_arrow().to_reader(),
        lambda table: table.cast({"tag": pl.Categorical, "time": pl.Datetime("ns")}),
        lambda table: table.cast(pl.String),
        lambda table: [table[0], table[1]],
    ],
)
def test_data_frames(db, convert):
    db.load(convert(TABLE))
    assert fetch_mentions(db) == MENTIONS


def test_files_globs_and_lists(db, tmp_path):
    TABLE[0].write_parquet(tmp_path / "it's [1].parquet")
    TABLE[1].write_csv(tmp_path / "b.tsv", separator="\t")
    summary = db.load([tmp_path / "it's [1].parquet", f"{tmp_path}/*.tsv"])
    assert fetch_mentions(db) == MENTIONS
    assert summary.select("sources", "columns").row(0) == (2, "user=user, time=time, tag=tag")


def test_load_is_idempotent(db, tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("user,time,text\na,2024-03-01,#x\na,2024-03-01,#x\nb,never,#x\n")
    edges = build_follows(("a", "b"), ("a", "b", 1), ("c", "c"))
    first = db.load(path, edges)
    counts = ["rows", "added", "duplicates", "rejected"]
    assert first.select(counts).rows() == [(3, 1, 1, 1), (3, 1, 2, 0)]
    before = fetch_contents(db)
    assert db.load(path, edges.clone())["added"].to_list() == [0, 0]
    assert fetch_contents(db) == before


def test_load_deduplicates_posts_by_id_or_content(db):
    same_id = {"id": 1, "user": "a", "time": START, "tag": ["x", "y"]}
    db.load(pl.DataFrame(same_id))
    db.load(pl.DataFrame(same_id | {"text": "cut short #z"}))
    db.load(build_posts(("a", "x", 1), ("a", "#X", 1), ("a", "y", 1), ("b", "x", 1), ("a", "x", 2)))
    assert db.sql("select post_id, text from posts where post_id = '1'").rows() == [
        ("1", "cut short #z")
    ]
    assert db.info().select("posts", "mentions").row(0) == (5, 7)


def test_row_numbers_in_an_id_column_lose_no_posts(db):
    first, second = (build_posts((user, "x", 0)).with_columns(id=1) for user in "ab")
    db.load(first)
    with pytest.raises(HashtagDBError, match=r"post id '1'.*--id-column ''"):
        db.load(second)
    db.load(second, id_column="")
    assert db.info()["posts"].item() == 2


def test_failed_load_is_rolled_back(db):
    db.load(build_posts(("a", "x", 0)).with_columns(id=1), build_follows(("a", "b")))
    before = fetch_contents(db)
    with pytest.raises(HashtagDBError):  # the follows are stored by the time the ids clash
        db.load(build_posts(("c", "y", 0)).with_columns(id=1), build_follows(("c", "d")))
    assert fetch_contents(db) == before


def test_duplicate_edge_keeps_earliest_date(db):
    db.load(follows=build_follows(("a", "b", 5), ("a", "c"), ("a", "d", 1)))
    db.load(follows=build_follows(("a", "b", 2), ("a", "c", 3), ("a", "d")))
    assert db.sql("from follows order by all")["since"].to_list() == [
        get_timestamp(2),
        get_timestamp(3),
        get_timestamp(1),
    ]


@pytest.mark.parametrize(
    ("options", "edges"),
    [({"reverse": True}, [("b", "a")]), ({"undirected": True}, [("a", "b"), ("b", "a")])],
)
def test_edge_direction(db, options, edges):
    db.load(follows=build_follows(("a", "b")), **options)
    assert db.sql("select follower, followee from follows order by all").rows() == edges


def test_float_formatted_ids_match_integer_ids(db):
    db.load(follows=pd.DataFrame({"follower": [1.0, 2.0, 3.0, None, 1e18], "followee": 5}))
    assert db.sql("select follower from follows order by all")["follower"].to_list() == list("123")
    assert db.sql("select line from rejects order by all")["line"].to_list() == [4, 5]


def test_ids_with_digit_grouping_match_integer_ids(db):
    ids = ["1,002", "1\u00a0002", "1\u202f002", " 1,002 ", "1002", "1,2"]
    db.load(follows=pl.DataFrame({"follower": ids, "followee": "7"}))
    assert db.sql("select follower from follows order by all").rows() == [("1,2",), ("1002",)]


def test_timezone_applies_only_to_naive_timestamps(db):
    times = [date(2024, 3, 2), datetime(2024, 3, 2, 8), get_timestamp(1)]
    tables = [pl.DataFrame({"user": [i], "tag": "x", "time": at}) for i, at in enumerate(times)]
    db.load(tables, timezone="Asia/Seoul")
    assert [at for *_, at in fetch_mentions(db)] == [
        "2024-03-02 00:00:00",
        "2024-03-01 23:00:00",
        "2024-03-02 00:00:00",
    ]


def test_named_and_kept_columns(db):
    table = pl.DataFrame(
        {"who": ["a"], "when": START, 'the "body"': "#x", "it's": "007", "Likes": "12", "bot": True}
    )
    names = {"user_column": "who", "time_column": "WHEN", "text_column": 'the "body"'}
    db.load(table, **names)
    db.load(table, keep_columns=["it's", "likes", "bot"], **names)
    assert db.sql('select "it\'s", likes, bot from posts').rows() == [("007", 12, True)]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ({}, "Nothing to load"),
        ({"posts": "nowhere.csv"}, "Cannot find the posts file nowhere.csv"),
        ({"posts": "~nouser/x.csv"}, "Cannot find the posts file ~nouser/x.csv"),
        ({"posts": pl.scan_csv("nope.csv")}, "Cannot read the posts table.*nope.csv"),
        ({"posts": "-", "follows": ["-"]}, "posts or the follows, but not both"),
        ({"posts": TABLE, "user_column": 1}, "no column '1', given as --user-column"),
        ({"posts": TABLE, "keep_columns": [1]}, "no column '1', given as --keep-columns"),
        ({"posts": TABLE, "hashtag_style": "tiktok"}, "Choose from twitter, weibo, verbatim"),
        ({"posts": TABLE.rename({"tag": "text"}), "hashtag_style": "verbatim"}, "--tag-column"),
        ({"posts": []}, "is empty"),
        ({"posts": 5}, "from this int"),
        (
            {"posts": TABLE.drop("user")},
            "no user column. Its columns are: tag, time.*--user-column",
        ),
        ({"posts": TABLE.drop("tag")}, "no tag column and no text column"),
        ({"posts": TABLE, "time_column": "sent"}, "no column 'sent', given as --time-column"),
        ({"posts": TABLE.with_columns(date=START)}, "could be the time: time, date"),
        ({"posts": TABLE.with_columns(time=3)}, "cannot read the time 3"),
        ({"posts": TABLE, "timezone": "Mars/Olympus"}, "Unknown time zone 'Mars/Olympus'"),
        ({"posts": TABLE, "keep_columns": ["likes"]}, "no column 'likes'"),
        ({"posts": TABLE, "keep_columns": ["posted_at"]}, "its own column 'posted_at'"),
        ({"posts": TABLE, "follows": TABLE}, "no follower column"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(db, arguments, expected_message):
    with pytest.raises(HashtagDBError, match=expected_message):
        db.load(**arguments)
    assert not any(fetch_contents(db))


def test_load_fails_on_read_only_database(loaded_file):
    db = hashtagdb.connect(loaded_file, read_only=True)
    with db, pytest.raises(HashtagDBError, match="read-only"):
        db.load(TABLE)


def test_load_stores_one_parent_and_registers_its_author(db):
    columns = ["id", "retweet_id", "in_reply_to_status_id", "in_reply_to_user_id", "quoted_id"]
    rows = [(1, 7, 8, None, 9), (2, None, 8, 80, 9), (3, None, 0, -1, 9), (4, 0, None, None, None)]
    db.load(pl.DataFrame(rows, columns, orient="row").with_columns(user=5, time=START, tag=0))
    parents = db.sql("select parent_kind, parent_id, parent_user_id from posts order by post_id")
    assert parents.rows() == [
        ("repost", "7", None),
        ("reply", "8", "80"),
        ("quote", "9", None),
        (None, None, None),
    ]
    assert db.sql("select user_id, posts from users order by all").rows() == [("5", 4), ("80", 0)]


def test_period_numbers_are_days_from_1970_and_never_mix_with_real_times(db):
    db.load(TABLE.with_columns(time=pl.Series([0, 3])), time_format="period", timezone="Asia/Seoul")
    assert [at for *_, at in fetch_mentions(db)] == ["1970-01-04 00:00:00", "1970-01-01 00:00:00"]
    assert db.sql("select counts_periods from _store.format").item()
    db.load(follows=build_follows(("a", "b")))
    with pytest.raises(HashtagDBError, match="cannot be mixed with real times"):
        db.load(TABLE)


def test_parent_author_uses_same_id_format_as_users(db):
    table = pl.DataFrame(
        {
            "screen_name": ["ana", "bo", "cy"],
            "text": ["#x", "@ana yes", "RT @Ana: #x"],
            "in_reply_to_user_id": [None, 17, None],
            "in_reply_to_screen_name": [None, "ana", None],
        }
    )
    db.load(table.with_columns(time=START))
    parents = db.sql("select parent_kind, parent_user_id from posts order by user_id")
    assert parents.rows() == [(None, None), ("reply", "ana"), ("repost", "ana")]


def test_posts_view_round_trips(db):
    table = {"id": [1, 2], "user": ["a", "b"], "time": START, "text": ["#x", "no"]}
    db.load(pl.DataFrame(table | {"in_reply_to_id": [None, 1]}))
    with hashtagdb.connect() as copy:
        copy.load(db.sql("from posts"))
        assert fetch_contents(copy)[:2] == fetch_contents(db)[:2]


def test_binary_text_and_nested_columns(db):
    db.load(pl.DataFrame({"user": [b"zo\xc3\xab"], "time": START, "text": ["#café".encode()]}))
    db.load(pl.DataFrame({"author": [{"id": 2**62, "name": "B"}], "time": START, "tags": [["x"]]}))
    assert [row[:2] for row in fetch_mentions(db)] == [(str(2**62), "x"), ("zoë", "café")]


def test_missing_values_as_r_and_pandas_write_them(db):
    rows = [("a", "NA", "NA", "NA", "NA"), ("b", "x", "en", "7", "FR"), ("NA", "x", "en", "", "")]
    table = pl.DataFrame(rows, ["user", "tag", "lang", "likes", "country"], orient="row")
    summary = db.load(table.with_columns(time=START), keep_columns=["likes", "country"])
    assert (summary["rejected"].item(), [row[:2] for row in fetch_mentions(db)]) == (
        1,
        [("b", "x")],
    )
    kept = db.sql("select lang, likes, country from posts order by user_id")
    assert kept.rows() == [(None, None, "NA"), ("en", 7, "FR")]


@pytest.mark.parametrize(
    ("columns", "edge"),
    [
        (["Source", "Target"], ("a", "b")),
        (["user_id", "follower_id"], ("b", "a")),
        (["user_id", "friend_id"], ("a", "b")),
        (["to", "from"], ("b", "a")),
    ],
)
def test_load_detects_edge_columns_as_pair(db, columns, edge):
    db.load(follows=pl.DataFrame([("a", "b")], columns, orient="row"))
    assert db.sql("select follower, followee from follows").rows() == [edge]


def test_account_list_loads_as_follows_of_its_owner(db):
    accounts = pl.DataFrame({"id": [2, 3], "created_at": START})
    db.load(follows=accounts, follower=1)
    db.load(follows=accounts, follower=4, reverse=True)
    assert db.sql("from follows order by all").rows() == [
        (*pair, None) for pair in ("12", "13", "24", "34")
    ]
