import polars as pl
import pytest

from tests.helpers import fetch_mentions, get_timestamp
from tests.integration.loading.helpers import build_jetstream_commit, format_json_lines


def build_linked_posts(*rows, parent_column="parent_id"):
    """Build posts from rows of (post id, parent id). Post n has the author un and the tag tn."""
    records = [
        {
            "id": id,
            "user": f"u{id}",
            "time": get_timestamp(id),
            "tag": f"t{id}",
            parent_column: parent_id,
        }
        for id, parent_id in rows
    ]
    return pl.DataFrame(records, schema_overrides={parent_column: pl.Int64})


def get_parents(db):
    query = "select user_id, parent_kind, parent_user_id from posts where parent_kind is not null"
    return sorted(db.sql(query).rows())


@pytest.mark.parametrize(
    ("column", "kind"), [("parent_id", "repost"), ("reply_to_id", "reply"), ("quote_id", "quote")]
)
def test_parent_author_comes_from_parent_post_while_it_is_loaded(db, column, kind):
    db.load(build_linked_posts((2, 1), (3, 3), parent_column=column))
    assert get_parents(db) == [("u2", kind, None)]
    db.load(build_linked_posts((1, None)))
    assert get_parents(db) == [("u2", kind, "u1")]
    db.load(unload=2)
    assert get_parents(db) == [("u2", kind, None)]


def test_reply_that_repeats_its_id_as_parent_id_stays_a_reply(db):
    db.load(build_linked_posts((1, 1), (2, 2)).with_columns(reply_to_id=pl.Series([None, 1])))
    assert get_parents(db) == [("u2", "reply", "u1")]


def test_parent_post_takes_precedence_over_reused_handle(db):
    table = build_linked_posts((1, None), (2, 1), (3, None))
    db.load(table.with_columns(handle=pl.lit("ana"), retweeted_user=pl.Series([None, "ana", None])))
    assert get_parents(db) == [("u2", "repost", "u1")]


def test_cycle_of_parents_loads_each_mention_once(db):
    db.load(build_linked_posts((1, 3), (2, 1), (3, 2)))
    assert [parent_user for *_, parent_user in get_parents(db)] == ["u3", "u1", "u2"]
    assert [row[:2] for row in fetch_mentions(db)] == [
        (f"u{u}", f"t{t}") for u in "123" for t in "123"
    ]


def test_via_id_is_post_id_of_intermediate_repost(db, write_file):
    subject = {"uri": "at://did:plc:a/app.bsky.feed.post/1"}
    via = {"uri": "at://did:plc:b/app.bsky.feed.repost/2"}
    events = (
        build_jetstream_commit("b", "2", 1, "repost", subject=subject),
        build_jetstream_commit("c", "3", 2, "repost", subject=subject, via=via),
    )
    db.load(write_file(format_json_lines(*events)))
    stored = db.sql("select post_id, via_id from _store.posts order by posted_at")
    assert stored["via_id"].to_list() == [None, stored["post_id"][0]]
