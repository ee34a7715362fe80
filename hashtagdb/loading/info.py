"""`info`: row counts and data-quality warnings."""

import math
from collections.abc import Iterator
from typing import Any

lazy import polars as pl

from hashtagdb.analysis.definition import define_analysis
from hashtagdb.analysis.options import BaseOptions
lazy from hashtagdb.engine.session import Engine, Session

# The sample size for detecting a reversed graph.
_SAMPLE_EDGE_COUNT = 300_000


@define_analysis(BaseOptions)
def describe_database(engine: Engine, _options: BaseOptions) -> tuple[None, pl.DataFrame]:
    """Say what a database holds, and what would spoil an analysis.

    Returns one row of counts, with the problems in the column `warnings`.
    """
    with engine.session() as session:
        return None, _describe_contents(session)


def _describe_contents(session: Session) -> pl.DataFrame:
    counts = session.fetch_frame("schema/info")
    warnings = list(_generate_warnings(session, counts.row(0, named=True)))
    return counts.with_columns(warnings=pl.lit(warnings, pl.List(pl.String)))


def _generate_warnings(session: Session, counts: dict[str, Any]) -> Iterator[str]:
    if counts["posts"] and not counts["mentions"]:
        yield "No post has a tag. Check --tag-column, --text-column and --hashtag-style."
    if counts["stray_mentions"]:
        yield (
            f"{counts['stray_mentions']:,} mention(s) are dated far from the rest. Analyses leave"
            " them out, unless --since and --until take them in."
        )
    if not counts["follows"]:
        return
    if counts["posters_in_graph"] < counts["posters"] / 2:
        reason = _explain_unmatched_users(session.fetch_row("schema/unmatched_names"))
        yield (
            f"Only {counts['posters_in_graph']:,} of the {counts['posters']:,} posters are in the"
            f" follow graph. {reason}"
        )
    for direction_counts in session.fetch_frame(
        "schema/direction_signs", edges=_SAMPLE_EDGE_COUNT
    ).iter_rows():
        evidence, along, against = direction_counts
        if against > 1.25 * along and against - along > 4 * math.sqrt(along + against):
            yield (
                f"The graph fits better reversed: {against:,} {evidence} run against its edges and"
                f" {along:,} along them. Load the follows again with --replace, and with --reverse"
                " switched."
            )
        # Reposts are the stronger evidence, so skip the rest if there are enough of them.
        if along + against >= 30:
            break


def _explain_unmatched_users(names: dict[str, Any]) -> str:
    """Return the likely reason why posters are not in the graph, from the example `names`."""
    hint = "Load one side again with --replace, so that both name users the same way."
    if not names["poster"] or not names["member"]:
        return "The others' posts cannot be traced to anyone."
    examples = f"posts name users like {names['poster']!r} and follows like {names['member']!r}."
    if names["by_handle"] or names["poster"].isdecimal() != names["member"].isdecimal():
        return f"One side has handles and the other ids: {examples} {hint}"
    if names["by_spelling"]:
        return f"Some names differ only in letter case or an @: {examples} {hint}"
    return f"Check that both cover the same accounts: {examples}"
