import polars as pl
import pytest

import hashtagdb
from tests.helpers import get_timestamp, run_cli
from tests.integration.loading.helpers import format_json_lines


def build_counted_posts(*rows, column="followers_count"):
    """Build posts from rows of (user, days after the start, follower count)."""
    timed_rows = [(user, get_timestamp(days), "tag", count) for user, days, count in rows]
    return pl.DataFrame(timed_rows, schema=["user", "time", "tag", column], orient="row")


def get_follower_counts(db):
    return dict(db.sql("select user_id, reported_followers from users").rows())


def test_users_shows_count_of_latest_post_that_has_one(db):
    db.load(build_counted_posts(("ana", 2, 30), ("ana", 1, 50), ("ana", 3, None), ("ben", 1, None)))
    assert get_follower_counts(db) == {"ana": 30, "ben": None}


def test_load_parses_spreadsheet_counts_and_treats_invalid_ones_as_missing(db):
    valid = {"0": 0, " 12 ": 12, "1,234": 1234, "1234.0": 1234, "1.234": 1234, "1 234": 1234}
    valid |= {"1,234.00": 1234, "1.234,00": 1234, "12,34,567": 1234567, "1234.000": 1234}
    valid |= {
        "1.2E+06": 1200000,
        "1.2K": 1200,
        "3 M": 3000000,
        "12.5万": 125000,
        "７４０３４": 74034,
    }
    invalid = ["-1", "-1,234", "many", "", "NaN", "inf", "12.5", "0.123", "1e400", "2147483647"]
    expected = valid | dict.fromkeys([*invalid, "9" * 400, "[1, 2]", "1,2,3"])
    summary = db.load(build_counted_posts(*((f"u{cell}.", 0, cell) for cell in expected)))
    assert summary["rejected"].item() == 0
    assert get_follower_counts(db) == {f"u{cell}.": count for cell, count in expected.items()}


@pytest.mark.parametrize("counts", [(7, -1), (7.0, float("nan")), (7.0, 1.234)])
def test_load_validates_numeric_count_column(db, counts):
    db.load(build_counted_posts(("ana", 0, counts[0]), ("ben", 0, counts[1])))
    assert get_follower_counts(db) == {"ana": 7, "ben": None}


@pytest.mark.parametrize(("column", "expected"), [("fans", 5), ("", None)])
def test_followers_column_option_overrides_default(tmp_path, write_file, column, expected):
    source = write_file("user,time,tag,followers,fans\nana,2024-03-01,x,9,5\n")
    path = tmp_path / "db.duckdb"
    run_cli("load", path, "--posts", source, "--followers-column", column, check=True)
    with hashtagdb.connect(path) as db:
        assert get_follower_counts(db) == {"ana": expected}


def test_count_column_is_still_available_to_keep_columns(db):
    db.load(build_counted_posts(("ana", 0, 5), ("ben", 0, 50)), keep_columns="followers_count")
    assert db.sql("select user_id from posts where followers_count > 10").rows() == [("ben",)]
    assert get_follower_counts(db) == {"ana": 5, "ben": 50}


def test_unload_restores_count_of_remaining_source(db):
    db.load(build_counted_posts(("ana", 0, 5)))
    db.load(build_counted_posts(("ana", 0, 8)))
    assert get_follower_counts(db) == {"ana": 8}
    db.load(unload=2)
    assert get_follower_counts(db) == {"ana": 5}


def build_v1_tweet(number, count, original=None):
    user = {"id_str": f"u{number}", "id": f"u{number}", "followers_count": count}
    tweet = {"id_str": f"{number}", "created_at": "2024-03-01", "text": "#x", "user": user}
    return tweet | {"retweeted_status": original}


def build_v2_tweet(number, count, original=None):
    author = {"id": f"u{number}", "public_metrics": {"followers_count": count}}
    tweet = {"id": f"{number}", "author_id": f"u{number}", "created_at": "2024-03-01", "text": "#x"}
    references = [{"type": "retweeted", **original}] if original else []
    return tweet | {"author": author, "referenced_tweets": references}


def build_v2_page(number, count, original=None):
    tweet = build_v2_tweet(number, count, original and {"id": original["data"]["id"]})
    includes = {"users": [tweet.pop("author")]}
    if original:
        includes["users"] += original["includes"]["users"]
        includes["tweets"] = [original["data"]]
    return {"data": tweet, "includes": includes}


def build_snscrape_tweet(number, count, original=None):
    user = {"id": f"u{number}", "followersCount": count}
    tweet = {"id": number, "date": "2024-03-01", "rawContent": "#x", "user": user}
    return tweet | {"retweetedTweet": original}


def build_zeeschuimer_post(number, count, original=None):
    counts = {"relationship_counts": {"followers": count}}
    user = {"legacy": {"followers_count": count}} if original else counts
    legacy = {"id_str": f"{number}", "user_id_str": f"u{number}", "created_at": "2024-03-01"}
    legacy |= {"full_text": "#x", "retweeted_status_result": {"result": original}}
    return {"core": {"user_results": {"result": user}}, "legacy": legacy}


def build_mastodon_status(number, count, original=None):
    account = {"acct": f"u{number}@quay.example", "followers_count": count}
    status = {"uri": f"https://quay.example/{number}", "created_at": "2024-03-01", "content": "x"}
    return status | {"account": account, "reblog": original}


def build_weibo_status(number, count, original=None):
    return build_v1_tweet(number, count, original) | {"mid": f"{number}", "reposts_count": 0}


@pytest.mark.parametrize(
    ("build_record", "format_name"),
    [
        (build_v1_tweet, "Twitter API v1.1"),
        (build_v2_tweet, "Twitter API v2"),
        (build_v2_page, "Twitter API v2"),
        (build_snscrape_tweet, "snscrape"),
        (build_zeeschuimer_post, "Zeeschuimer (X)"),
        (build_mastodon_status, "Mastodon statuses"),
        (build_weibo_status, "Weibo statuses"),
    ],
)
def test_json_export_gives_counts_of_reposter_and_embedded_author(
    db, write_file, build_record, format_name
):
    original = build_record(1, 900)
    summary = db.load(
        write_file(format_json_lines(build_record(2, 20, original), build_record(3, -1, original)))
    )
    assert summary["format"].item() == format_name
    counts = {user_id[:2]: count for user_id, count in get_follower_counts(db).items()}
    assert counts == {"u1": 900, "u2": 20, "u3": None}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "user_id,status_id,screen_name,created_at,text,followers_count,retweet_status_id,"
            "retweet_user_id,retweet_created_at,retweet_followers_count\n"
            "x2,x20,b,2024-03-02,#x,20,x10,x1,2024-03-01,900",
            {"1": 900, "2": 20},
        ),
        (
            "id_str,user.id_str,created_at,text,user.followers_count,retweeted_status.id_str,"
            "retweeted_status.text,retweeted_status.user.id_str,retweeted_status.created_at,"
            "retweeted_status.user.followers_count\n20,2,2024-03-02,#x,20.0,10,#x,1,2024-03-01,900.0",
            {"1": 900, "2": 20},
        ),
        (
            "id,author_id,created_at,text,referenced_tweets.retweeted.id,"
            "author.public_metrics.followers_count\n20,2,2024-03-02,#x,,20",
            {"2": 20},
        ),
        ("thread_id,unix_timestamp,body,author,author_followers\n1,1709251200,#x,b,20", {"b": 20}),
        ("timestamp_utc,user_screen_name,text,user_followers\n1709251200,b,#x,20", {"b": 20}),
        ("date,rawContent,user\n2024-03-02,#x,\"{'id': 2, 'followersCount': 20}\"", {"2": 20}),
    ],
    ids=["rtweet", "v1 table", "twarc-csv", "4CAT", "twitwi", "snscrape table"],
)
def test_table_export_gives_counts(db, write_file, content, expected):
    db.load(write_file(content))
    assert get_follower_counts(db) == expected
