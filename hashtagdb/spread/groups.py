"""`groups`: Kim and Seo's statistics P1 to P7 for the user's own groups of tags."""

from typing import Any

from attrs import field, frozen
lazy import polars as pl

from hashtagdb.analysis.definition import define_analysis
from hashtagdb.analysis.options import (
    FilterOptions,
    describe_option,
    wrap_parsers,
)
from hashtagdb.errors import HashtagDBError
from hashtagdb.spread.options import RankOptions
lazy from hashtagdb import hashtags
lazy from hashtagdb.analysis.runs import Run, build_run
lazy from hashtagdb.analysis.scope import open_scope, require_posters_in_graph
lazy from hashtagdb.engine.session import Engine
lazy from hashtagdb.readers.lookup_tables import read_table
lazy from hashtagdb.spread import staging
lazy from hashtagdb.spread.full_ranking import bind_any_graph
lazy from hashtagdb.spread.notes import build_graph_notes

_HEADINGS = {
    "tag": ("tag", "hashtag", "tags", "hashtags"),
    "group": ("group", "groups", "groupname", "category"),
    "rating": ("rating", "ratings", "score"),
}


def read_groups(table: object) -> pl.DataFrame:
    """One row per tag and group. A tag may be in several groups."""
    rows = read_table(table, _HEADINGS, optional=["rating"], numeric=["rating"])
    rows = rows.with_columns(hashtags.normalize_tags(rows["tag"]))
    rows = rows.unique(["tag", "group", "rating"], keep="first", maintain_order=True)
    for again in rows.filter(~pl.struct("tag", "group").is_first_distinct()).iter_rows(named=True):
        raise HashtagDBError(
            f"{again['row']}: {again['tag']!r} already has another rating in this group. Keep one."
        )
    return rows.drop("row").with_row_index("position")


def _parse_groups(value: object, _name: str = "table") -> Any:
    return read_groups(value)


@frozen(kw_only=True, field_transformer=wrap_parsers)
class GroupOptions(FilterOptions):
    """The options of `groups`."""

    # A data frame. attrs would evaluate that annotation, and so import polars.
    table: Any = field(
        converter=_parse_groups,
        metadata=describe_option(
            "Groups",
            "TABLE",
            "A table with the columns tag, group and optionally rating.",
            details="It is a CSV, Excel or Parquet file, or a data frame.",
            reads_files=True,
        ),
        kw_only=False,
    )


@define_analysis(GroupOptions)
def compare_groups(engine: Engine, group_options: GroupOptions) -> tuple[Run, pl.DataFrame]:
    """Compare your own groups of tags.

    Returns one row per group, with Kim and Seo's statistics P1 to P7.
    """
    members, options = group_options.table, RankOptions.from_shared(group_options)
    with open_scope(engine, options) as scope:
        session = scope.session
        has_graph = bind_any_graph(scope, options)
        if scope.contents.follows:
            require_posters_in_graph(session)
        members = members.join(session.query_frame("from _store.tags"), "tag", "left")
        sizes = staging.fetch_tag_sizes(session).join(members, "tag_key", "semi")
        if sizes.is_empty():
            raise HashtagDBError(
                "None of the table's tags was posted in the period. Put one tag in each row; the"
                " view `tags` lists those that are loaded."
            )
        batches = staging.iterate_batches(
            session, sizes, f"Counting the edges of {len(sizes):,} tag(s)"
        )
        session.register_table("usage", pl.concat([session.fetch_frame("usage") for _ in batches]))
        session.register_table("group_tags", members)
        rows = session.fetch_frame("group_statistics")

        notes = (
            list(build_graph_notes(scope)) if has_graph else ["With no graph, there are no edges."]
        )
        if unused := sorted({*members.join(sizes, "tag_key", "anti")["tag"]}):
            listed = ", ".join(unused[:10]) + (", …" if len(unused) > 10 else "")
            notes.append(f"Left out {len(unused):,} tag(s) not posted in the period: {listed}")
        if not has_graph:
            rows = rows.with_columns(pl.col("edges", "clustering", "density") * None)
        return build_run(scope, options, notes), rows
