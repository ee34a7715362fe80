"""Each platform's export, recognised without options."""

import json

import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import fetch_mentions
from tests.integration.loading.helpers import (
    CASES,
    fetch_edges,
    fetch_rejects,
    fetch_stored_rows,
    format_json_lines,
    read_case_lines,
)

ANSA, BRIX, CORVO = "4100000017", "4100000029", "1390000000000000101"


@pytest.mark.parametrize(
    "directory", sorted(CASES.glob("*/")), ids=lambda directory: directory.name
)
def test_load_reads_expected_rows_from_export(db, directory):
    case = json.loads((directory / "expected.json").read_text(encoding="utf-8"))
    arguments = {case["load"]: directory / case["file"], **case.get("given", {})}
    if "error_names" in case:
        with pytest.raises(HashtagDBError, match=case["error_names"]):
            db.load(**arguments)
        return
    assert db.load(**arguments)["rejected"].item() == case.get("rejected", 0)
    found = fetch_mentions(db) if case["load"] == "posts" else fetch_edges(db)
    assert found == sorted(map(tuple, case.get("mentions") or case["follows"]))


@pytest.mark.parametrize(
    ("file", "author", "parents"),
    [
        ("format-twitter-v1/tweets.jsonl", "ansa_ex", ["repost", "quote", "reply"]),
        ("format-twitter-v2-pages/pages.jsonl", "ansa_ex", ["repost", "quote", "reply"]),
        ("format-twitter-v2-flat/flat.jsonl", "ansa_ex", ["repost", "quote", "reply"]),
        ("format-zeeschuimer/export.ndjson", "ansa_ex", ["repost"]),
        ("format-snscrape-jsonl/tweets.jsonl", "ansa_ex", ["repost"]),
        ("report-rtweet-retweet-tags/tweets.csv", "ansa_ex", ["repost", "repost"]),
        ("format-mastodon-statuses/timeline.json", "ansa@quay.example", ["repost", "reply"]),
        ("format-bluesky-jetstream/events.jsonl", None, ["repost", "quote", "reply"]),
    ],
)
def test_parents_and_handles_are_kept(db, file, author, parents):
    db.load(CASES / file)
    found = db.sql(
        "select post.parent_kind, parent.handle from posts as post join posts as parent"
        " on post.parent_id = parent.post_id and post.parent_user_id = parent.user_id"
        " where parent.text is not null order by post.posted_at"
    )
    assert found.rows() == [(kind, author) for kind in parents]


def test_load_resolves_author_handle_across_loads(db, write_file):
    header, first, rest = (CASES / "format-4cat-csv/dataset.csv").read_text().split("\n", 2)
    db.load(write_file(f"{header}\n{rest}", "later.csv"))
    db.load(write_file(f"{header}\n{first}\n", "earlier.csv"))
    reposts = db.sql("select user_id, parent_user_id from posts where parent_kind = 'repost'")
    assert reposts.rows() == [(BRIX, ANSA)]


def test_twitwi(db, write_file):
    summary = db.load(
        write_file(
            "id,timestamp_utc,local_time,user_screen_name,text,to_userid,to_tweetid,user_id,"
            "user_name,retweeted_id,hashtags\n"
            "1,1646730000,2022-03-08T10:00:00,ansa_ex,#A #B,,,17,Ansa,,a|b\n"
            "2,1646730060,2022-03-08T10:01:00,brix_ex,so,17,1,29,Brix,,\n"
        )
    )
    assert summary["format"].item() == "twitwi (minet)"
    assert fetch_mentions(db) == [("17", tag, "2022-03-08 09:00:00") for tag in "ab"]
    replies = db.sql("select handle, parent_kind, parent_user_id from posts where post_id = '2'")
    assert replies.rows() == [("brix_ex", "reply", "17")]


def test_export_columns_can_be_overridden_and_kept(db):
    path = CASES / "format-twitter-v1/tweets.jsonl"
    db.load(path, user_column="user.screen_name", keep_columns="truncated")
    found = db.sql(
        "select user_id, parent_user_id, truncated from posts order by posted_at limit 2"
    )
    assert found.rows() == [("ansa_ex", None, True), ("brix_ex", "ansa_ex", False)]
    assert len(fetch_mentions(db)) == 9


def test_load_uses_export_urls_as_tags(db, write_file):
    tweet = json.loads(read_case_lines("format-twitter-v1")[0])
    tweet["entities"]["urls"] = [{"expanded_url": f"https://a.example/{n}"} for n in (1, 2)]
    path = write_file(format_json_lines(tweet))
    db.load(path, tag_column="entities.urls.expanded_url", hashtag_style="verbatim")
    assert [tag for _, tag, _ in fetch_mentions(db)] == [
        "https://a.example/1",
        "https://a.example/2",
    ]


def format_json(records, **options):
    return json.dumps(records, ensure_ascii=False, **options)


JSON_SAVED_AS = {
    "array": format_json,
    "indented array": lambda records: format_json(records, indent=2),
    "indented records": lambda records: "\n".join(format_json(each, indent=1) for each in records),
    "array a line": lambda records: format_json_lines(records[:2], [], records[2:]),
    "search pages": lambda records: format_json_lines({"statuses": records, "search_metadata": {}}),
    "notices": lambda records: (
        format_json_lines({"limit": {"track": 3}}) + "\r\n" + format_json_lines(*records)
    ),
    "joined files": lambda records: "".join(f"\ufeff{format_json(each)}\r\n" for each in records),
}


@pytest.mark.parametrize("write", JSON_SAVED_AS.values(), ids=JSON_SAVED_AS)
def test_load_is_independent_of_json_encoding_and_layout(db, write_file, write):
    records = list(map(json.loads, read_case_lines("format-twitter-v1")))
    assert db.load(write_file(write(records)))["rejected"].item() == 0
    with hashtagdb.connect() as clean:
        clean.load(CASES / "format-twitter-v1/tweets.jsonl")
        assert fetch_stored_rows(db) == fetch_stored_rows(clean)


def test_load_detects_export_format_in_parquet(db, tmp_path):
    pl.read_ndjson(CASES / "format-twitter-v1/tweets.jsonl").write_parquet(tmp_path / "t.parquet")
    assert db.load(tmp_path / "t.parquet")["format"].item() == "Twitter API v1.1"
    assert len(fetch_mentions(db)) == 9


def test_ordinary_json_whose_keys_come_late(db, write_file):
    records = [{"User": 2**62 + n, "time": 1646730000, "text": "-"} for n in range(400)]
    db.load(
        write_file(format_json_lines(*records, records[0] | {"time": 1646730060, "tags": ["a b"]}))
    )
    assert fetch_mentions(db) == [(str(2**62), "a b", "2022-03-08 09:01:00")]


def test_load_rejects_only_malformed_line(db, write_file):
    good = '{"user": "%s", "time": "2024-03-01", "text": "#café"}\n'
    cut = (good % "x").encode()[:-4] + b"\n\n"
    db.load(write_file((good % "a").encode() + cut + b"{}\n" + (good % "b" + good % "c").encode()))
    assert [row[:2] for row in fetch_mentions(db)] == [(user, "café") for user in "abc"]
    assert fetch_rejects(db) == [(2, "it is not valid JSON"), (4, "the user is missing")]


def test_load_detects_tweets_after_log_messages_and_notices(db, write_file):
    tweets = "".join(read_case_lines("format-twitter-v1"))
    start = "connecting\nretrying\nconnected\n" + format_json_lines({"limit": {"track": 5}}) * 400
    summary = db.load(write_file(start + tweets))
    assert summary.select("format", "rejected").row(0) == ("Twitter API v1.1", 3)


def test_ordinary_records_under_data_are_not_taken_for_tweets(db, write_file):
    db.load(
        write_file(
            format_json_lines(
                {"data": [{"id": 1, "user": "a", "date": "2024-03-01", "text": "#x"}]}
            )
        )
    )
    assert fetch_mentions(db) == [("a", "x", "2024-03-01 00:00:00")]


def test_load_accepts_any_json_key(db, write_file):
    odd = dict.fromkeys(("", "*", "a.b", 'a"b', "\\", "\n", "[0]"), 1)
    db.load(write_file(format_json_lines({"user": "a", "date": "2024-03-01", "tag": "x"} | odd)))
    assert fetch_mentions(db) == [("a", "x", "2024-03-01 00:00:00")]


def test_retweet_without_original_excludes_truncated_tag(db, write_file):
    retweet = {
        **{"id": "2", "author_id": "8", "created_at": "2024-03-01T09:00:00Z"},
        "text": f"RT @ansa_ex: #fog {'so ' * 38}#ferr…",
        "entities": {"hashtags": [{"tag": "fog"}, {"tag": "ferr"}]},
        "referenced_tweets": [{"type": "retweeted", "id": "1"}],
    }
    db.load(write_file(format_json_lines({"data": [retweet]})))
    assert fetch_mentions(db) == [("8", "fog", "2024-03-01 09:00:00")]


def test_load_rejects_truncated_json_array(db, write_file):
    with pytest.raises(HashtagDBError, match=r"posts.json is not valid JSON.*JSON Lines"):
        db.load(write_file('[{"user": "a", "time": "2024-03-01", "tag": "x"}, {"us', "posts.json"))


def test_load_reads_x_archive_directory_with_long_posts_and_followers(db, write_file):
    for name in ("account.js", "tweets.js"):
        directory = write_file(
            (CASES / "format-x-archive-tweets" / name).read_bytes(), f"x/data/{name}"
        ).parent
    note = {
        "createdAt": "2022-03-08T12:00:00.000Z",
        "core": {"text": "Crabs! #TidePools #Café #End"},
    }
    write_file(
        f"window.YTD.note_tweet.part0 = {json.dumps([{'noteTweet': note}])}", "x/data/note-tweet.js"
    )
    write_file(
        'window.YTD.follower.part0 = [{"follower": {"accountId": "5"}}]', "x/data/follower.js"
    )
    write_file("window.YTD.following.part0 = [ ]", "x/data/following.js")
    db.load(directory.parent, directory.parent)
    assert {tag for _, tag, _ in fetch_mentions(db)} == {"ferryday", "tidepools", "café", "end"}
    assert fetch_edges(db) == [("5", BRIX)]
    (directory / "account.js").unlink()
    with pytest.raises(HashtagDBError, match=r"does not say whose it is.*account\.js"):
        db.load(directory / "tweets.js")


def test_load_reads_mastodon_stream(db, write_file):
    first, second, _ = read_case_lines("report-mastodon-accents-dropped")
    events = [("update", first), ("delete", json.loads(second)["id"]), ("update", second)]
    db.load(
        write_file(format_json_lines(*({"event": name, "payload": body} for name, body in events)))
    )
    assert [row[:2] for row in fetch_mentions(db)] == [("ansa@quay.example", "schön")]
