"""What several loads add up to: overlaps, late originals, deletions and undoing."""

import itertools
import random

import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import build_follows, build_posts, fetch_mentions, get_timestamp
from tests.integration.loading.helpers import (
    CASES,
    fetch_edges,
    fetch_stored_rows,
    format_json_lines,
    read_case_lines,
)


def load_and_fetch_rows(*loads):
    with hashtagdb.connect() as db:
        for arguments in loads:
            db.load(**arguments)
        return fetch_stored_rows(db)


@pytest.mark.parametrize(
    ("case", "kind"),
    [
        ("format-bluesky-deletes", "posts"),
        ("format-bluesky-follows", "follows"),
        ("format-twitter-v1-deletes", "posts"),
        ("report-retweet-cut-short", "posts"),
    ],
)
def test_load_is_independent_of_overlapping_file_order(write_file, case, kind):
    lines = read_case_lines(case)
    parts = [lines[:1], lines[: len(lines) // 2 + 1], lines[len(lines) // 2 :]]
    loads = [{kind: write_file("".join(part), f"{n}.jsonl")} for n, part in enumerate(parts)]
    whole = load_and_fetch_rows({kind: write_file("".join(lines))})
    for order in ((0, 1, 2), (2, 1, 0), (1, 2, 0)):
        assert load_and_fetch_rows(*(loads[n] for n in order)) == whole


def build_post(id, tag=None, parent=None):
    row = {
        "id": [id],
        "user": f"u{id}",
        "time": get_timestamp(id),
        "tag": tag,
        "retweet_id": parent,
    }
    return pl.DataFrame(row, schema_overrides={"tag": pl.String, "retweet_id": pl.Int64})


def test_repost_inherits_tags_while_original_is_loaded(db):
    db.load(
        [
            build_post(3, parent=2),
            build_post(2, "own", parent=1),
            build_post(4, parent=5),
            build_post(5, parent=4),
        ]
    )
    db.load(build_post(1, "x"))
    tags = [row[:2] for row in fetch_mentions(db)]
    assert tags == [("u1", "x"), ("u2", "own"), ("u2", "x"), ("u3", "own"), ("u3", "x")]
    db.load(unload=5)
    assert [row[:2] for row in fetch_mentions(db)] == [("u2", "own"), ("u3", "own")]


def test_account_deletion_removes_posts_and_edges(db, write_file):
    ansa = "did:plc:ansaexample2222222222222"
    db.load(*(CASES / f"format-bluesky-{name}/events.jsonl" for name in ("deletes", "follows")))
    notice = {"did": ansa, "time_us": 1, "kind": "account", "account": {"status": "deleted"}}
    path = write_file(format_json_lines(notice))
    assert db.load(path, path)["deleted"].to_list() == [1, 2]
    assert (fetch_mentions(db), len(fetch_edges(db))) == ([], 1)
    assert db.info().select("tags", "loads").row(0) == (0, 4)


def test_load_restores_edge_after_unfollow_and_refollow(db, write_file):
    _, follow, _, unfollow, *_ = read_case_lines("format-bluesky-follows")
    again = follow.replace("3lhv6wvqts222", "3lhv9aaaaa222").replace("17392608", "17392699")
    db.load(follows=write_file(follow + again, "a.jsonl"))
    db.load(follows=write_file(unfollow, "b.jsonl"))
    assert db.sql("select epoch(since)::bigint // 100 from follows").rows() == [(17392699,)]


def test_changed_options_require_replace_and_preserve_other_sources(db, write_file):
    wrong = write_file("user,time,text,sender\na,2024-03-01 09:00,#x,A\nb,never,#y,B\n")
    other = write_file("user,time,text\nc,2024-03-02 09:00,#z\n", "other.csv")
    db.load([wrong, other])
    right = {"posts": wrong, "timezone": "Asia/Seoul", "user_column": "sender"}
    with pytest.raises(HashtagDBError, match=r"posts.csv was loaded before.*\(none\).*--replace"):
        db.load(**right)
    assert db.load(**right, replace=True).select("added", "replaced").row(0) == (1, 1)
    assert fetch_stored_rows(db) == load_and_fetch_rows({"posts": other}, right)
    assert db.info().select("rejects", "loads").row(0) == (1, 2)


def test_load_recognizes_moved_or_appended_file(db, write_file, monkeypatch):
    path = write_file("user,time,tag\na,2024-03-01,x\nb,never,x\nc,2024-03-01,x\n")
    monkeypatch.chdir(path.parent)
    db.load(path)
    db.load(write_file(path.read_text(), "copy.csv"), user_column="user")
    path.write_text(path.read_text() + "d,2024-03-02,x\n")
    assert db.load(path.name).select("added", "duplicates").row(0) == (1, 2)
    assert db.sql("select number from sources order by all")["number"].to_list() == [1, 2]
    assert db.info().select("posts", "rejects", "loads").row(0) == (3, 2, 3)
    with pytest.raises(HashtagDBError, match="--replace"):
        db.load(write_file("user,time,tag\na,2024-03-01,x\n"), hashtag_style="verbatim")


def test_replacing_graph_invalidates_stored_runs(demo_database, demo_dataset):
    demo_database.rank()
    demo_database.load(follows=demo_dataset[1], reverse=True, replace=True)
    demo_database.rank()
    assert not demo_database.last_run.reused
    assert demo_database.sql("select load_id from sources order by all")["load_id"].to_list() == [
        2,
        3,
    ]


def test_replace_and_unload_report_unmatched_source(db):
    db.load(build_posts(("a", "x", 0)), replace=True)
    with pytest.raises(HashtagDBError, match=r"nothing to replace.*--unload.*number 1"):
        db.load(build_posts(("b", "x", 0)), replace=True)
    with pytest.raises(HashtagDBError, match=r"Nothing was loaded from 'old\.csv'"):
        db.load(unload="old.csv")


def test_unload_matches_loading_only_remaining_sources():
    rng = random.Random(0)

    def crawl():
        ids = rng.sample(range(12), 8)
        table = {
            "id": ids,
            "user": [f"u{id % 5}" for id in ids],
            "time": [get_timestamp(id + rng.random() / 2) for id in ids],
            "text": [rng.choice([None, "#a", "#b and #c"]) for _ in ids],
            "retweet_id": [rng.choice([None, id - 1]) for id in ids],
            "likes": [rng.choice([None, 1, 2]) for _ in ids],
        }
        pairs = rng.sample(list(itertools.permutations("vwxyz", 2)), 9)
        graph = build_follows(*((*pair, rng.randrange(9)) for pair in pairs))
        return {"posts": pl.DataFrame(table), "follows": graph, "keep_columns": "likes"}

    crawls = [crawl() for _ in range(3)]
    for gone in range(3):
        unload = {"unload": [2 * gone + 1, 2 * gone + 2]}
        assert load_and_fetch_rows(*crawls, unload) == load_and_fetch_rows(
            *crawls[:gone], *crawls[gone + 1 :]
        )


def test_posts_stored_in_several_blocks_are_all_there(db, monkeypatch):
    monkeypatch.setattr("hashtagdb.loading.merge.BLOCK_ROW_COUNT", 3)
    db.load(
        build_posts(*((f"user{number}", "x", number) for number in (0, 1, 2, 2, 3, 4, 5, 6, 7, 8)))
    )
    stored = db.sql("select user_id from posts order by posted_at")["user_id"]
    assert list(stored) == [f"user{number}" for number in range(9)]
