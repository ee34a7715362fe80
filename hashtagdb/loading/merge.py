"""Merges the staging tables into `_store`.

A stored post or edge that a load affects is restaged: deleted, then merged again from all its
source records. So the result is independent of the order of the files, and any source can be
unloaded.
"""

from dataclasses import dataclass

from hashtagdb import hashtags
from hashtagdb.engine import definitions
from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError

BLOCK_ROW_COUNT = 1 << 20  # small enough for a join by array lookup, without spilling


@dataclass(frozen=True)
class MergeCounts:
    """The numbers of posts or edges that a merge added and removed."""

    added: int = 0
    deleted: int = 0  # removed by deletion events
    replaced: int = 0  # removed with their source


def assign_follow_keys(session: Session) -> None:
    """Define the views that map the staged edges to user keys."""
    for view in ("keyed_follows", "follow_records", "live_follows"):
        session.define_view(f"load/{view}")


def store_follows(session: Session, load_id: int) -> MergeCounts:
    """Merge the staged edges into `_store.follows`, under `load_id`."""
    initial_count = _count_rows(session, "_store.follows")
    if initial_count:
        session.execute_file("load/restage_follows")
    untouched_count = _count_rows(session, "_store.follows")
    written_count = session.execute_write("load/add_follows", load_id=load_id)
    changes = session.fetch_row("load/follow_changes")
    if changes["has_source_records"]:
        session.execute_file("load/add_follow_records")
    deleted = (
        _count_rows(session, "_store.deletions")
        and session.fetch_row("load/deleted_follows")["edges"]
    )
    return MergeCounts(
        added=written_count + deleted - changes["restaged_count"],
        deleted=deleted,
        replaced=initial_count - untouched_count - changes["restaged_count"],
    )


def assign_post_keys(session: Session) -> None:
    """Store the new tags, and assign a key and a digest to each staged post."""
    _store_tags(session)
    session.materialize_relation("load/staged_mentions")
    session.materialize_relation("load/keyed_posts")
    session.define_view("load/new_posts")


def store_posts(session: Session, load_id: int) -> MergeCounts:
    """Merge the staged posts and their mentions into `_store`, under `load_id`."""
    initial_count = _count_rows(session, "_store.posts")
    if initial_count:
        session.execute_file("load/restage_posts")
        session.execute_file("load/drop_posts")
    retained_count = _count_rows(session, "_store.posts") + session.query_count(
        "select count(distinct post_key) from duplicate_posts"
    )
    session.execute_file("load/collect_duplicate_posts")
    session.materialize_relation("load/merged_posts")
    _add_posts(session, load_id)
    session.execute_file("load/add_mentions")
    if conflict := session.fetch_row("load/id_conflict"):
        raise HashtagDBError(
            f"The post id {conflict['post_id']!r} belongs to more than one author or day, so"
            " nothing was loaded. Name the column that identifies posts with --id-column, or"
            " pass --id-column '' if there is none."
        )
    merged_count = _count_rows(session, "_store.posts")
    if _count_rows(session, "_store.deletions"):
        session.execute_file("load/deleted_posts")
        session.execute_file("load/drop_posts")
        session.execute_file("load/erase_from_posts")
    deleted = merged_count - _count_rows(session, "_store.posts")
    if initial_count or session.query_count("select count(parent_id) from _store.posts"):
        session.execute_file("load/inherit_tags")
    session.execute_file("load/add_handles")
    session.execute_file("load/update_extent")
    definitions.store_posts_view(session.cursor, session.engine.catalog)
    return MergeCounts(
        added=merged_count - retained_count,
        deleted=deleted,
        replaced=initial_count - retained_count,
    )


def _add_posts(session: Session, load_id: int) -> None:
    session.execute("set variable load_id = $load_id", load_id=load_id)
    end = session.query_count("select coalesce(max(staged_row) + 1, 0) from keyed_posts")
    for first in range(0, end, BLOCK_ROW_COUNT):
        session.execute_file("load/add_new_posts", first=first, last=first + BLOCK_ROW_COUNT - 1)
    session.execute_file("load/add_merged_posts")


def _store_tags(session: Session) -> None:
    raw_tags = session.query_frame("select distinct raw_tag from staged_raw_tags")
    normalized = raw_tags.with_columns(tag=hashtags.normalize_tags(raw_tags["raw_tag"]))
    session.register_table("normalized_tags", normalized.filter(normalized["tag"] != ""))
    session.execute_file("load/add_tags")


def _count_rows(session: Session, table: str) -> int:
    return session.query_count(f"select count(*) from {table}")
