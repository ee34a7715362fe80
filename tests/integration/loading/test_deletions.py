"""What a deletion notice removes, in whichever order the sources are loaded."""

import json

import polars as pl
import pytest

from tests.helpers import build_follows, get_timestamp
from tests.integration.loading.helpers import (
    build_account_deletion,
    build_jetstream_commit,
    fetch_edges,
    format_json_lines,
)

BOTH_ORDERS = pytest.mark.parametrize("order", [1, -1], ids=["notice last", "notice first"])


def find_tables_containing(db, text):
    names = db.sql("select schema_name || '.' || table_name from duckdb_tables()").to_series()
    stored_names = [name for name in names if name.startswith(("_store.", "main."))]
    return sorted(name for name in stored_names if text in str(db.sql(f"from {name}").rows()))


@BOTH_ORDERS
@pytest.mark.parametrize("notice_kind", ["posts", "follows"])
def test_account_deletion_leaves_only_its_tombstone(db, write_file, order, notice_kind):
    original = {"uri": "at://did:plc:gone/app.bsky.feed.post/1"}
    via = {"uri": "at://did:plc:gone/app.bsky.feed.repost/2"}
    events = format_json_lines(
        build_jetstream_commit("gone", "1", 0, text="SECRET", tags=["x", "𝐬𝐞𝐜𝐫𝐞𝐭"]),
        build_jetstream_commit("gone", "9", 0, "like") | {"identity": {"handle": "secret.example"}},
        build_jetstream_commit("ana", "1", 1, text="mine", tags=["x"], reply={"parent": original}),
        build_jetstream_commit("ben", "1", 2, "repost", subject=original, via=via),
    )
    truncated_events = [
        json.dumps(build_jetstream_commit(user, "3", 3, text="cut"))[:-5]
        for user in ("gone", "ana")
    ]
    table = {
        "id": "r",
        "user": "cy",
        "time": get_timestamp(1),
        "text": "SECRET",
        "parent_id": original["uri"],
    }
    data = {
        "posts": [write_file(events + "\n".join(truncated_events)), pl.DataFrame(table)],
        "follows": build_follows(("did:plc:ana", "did:plc:gone"), ("did:plc:ana", "did:plc:ben")),
    }
    notice = {
        notice_kind: write_file(format_json_lines(build_account_deletion("gone")), "notice.jsonl")
    }
    first, second = [data, notice][::order]
    db.load(**first)
    if first is data:
        db.influencers("x", method="dynamic", min_posts=1)
        assert "main.influencer_results" in find_tables_containing(db, "did:plc:gone")
    db.load(**second)

    assert find_tables_containing(db, "did:plc:gone") == ["_store.deletions"]
    assert find_tables_containing(db, "SECRET") == find_tables_containing(db, "secret") == []
    assert db.sql("select user_id, text, parent_kind from posts order by all").rows() == [
        ("cy", None, "repost"),
        ("did:plc:ana", "mine", "reply"),
        ("did:plc:ben", None, "repost"),
    ]
    assert fetch_edges(db) == [("did:plc:ana", "did:plc:ben")]
    assert db.sql("select line from rejects").rows() == [(6,)]


@BOTH_ORDERS
def test_post_deletion_erases_its_text_from_reposts_and_rejects(db, write_file, order):
    def build_tweet(number, text, **fields):
        user = {"id_str": f"u{number}"}
        return {
            "id_str": f"{number}",
            "created_at": "2024-03-01",
            "user": user,
            "text": text,
        } | fields

    original = build_tweet(1001, "SECRET #x")
    tweets = format_json_lines(
        build_tweet(1002, "RT @a: SECRET #x", retweeted_status=original, likes=3),
        build_tweet(1003, "my reply", in_reply_to_status_id_str="1001"),
        build_tweet(1004, "RT @a: SECRET", retweeted_status=original, created_at="never"),
    )
    paths = [write_file(tweets, "a.jsonl"), write_file(tweets + "\n", "b.jsonl")]
    data = {"posts": paths, "keep_columns": ["retweeted_status.text", "likes"]}
    notice = {"posts": write_file(format_json_lines({"delete": {"status": {"id_str": "1001"}}}))}
    for arguments in [data, notice][::order]:
        db.load(**arguments)
    db.load(unload=paths[0])
    assert find_tables_containing(db, "SECRET") == []
    assert db.sql("select post_id, text, parent_id, likes from posts order by all").rows() == [
        ("1002", None, "1001", 3),
        ("1003", "my reply", "1001", None),
    ]
    assert db.sql("select user_id, tag from mentions").rows() == [("u1002", "x")]


def test_mastodon_deletion_removes_original_known_only_from_boost(db, write_file):
    def build_status(number, content):
        account = {"acct": f"u{number}@quay.example"}
        status = {"id": f"{number}", "uri": f"https://quay.example/{number}", "content": content}
        return status | {"account": account, "created_at": "2024-03-01"}

    db.load(
        write_file(format_json_lines(build_status(2, "") | {"reblog": build_status(1, "SECRET")}))
    )
    assert find_tables_containing(db, "SECRET") == ["_store.posts"]
    db.load(write_file(format_json_lines({"event": "delete", "payload": "1"}), "notice.jsonl"))
    assert find_tables_containing(db, "SECRET") == []
