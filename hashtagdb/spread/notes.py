"""What a user should know about a run before trusting it."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from hashtagdb.analysis.scope import Scope
from hashtagdb.engine.session import Session
from hashtagdb.spread.options import RankOptions


def build_graph_notes(scope: Scope) -> Iterator[str]:
    if not scope.contents.follows:
        edges = scope.session.count_rows("edges")
        yield (
            f"No follows are loaded, so {edges:,} edges were inferred from reposts, replies and"
            " quotes. Each tag is judged only on the edges that posts without it show, so spread is"
            " easily missed."
        )


def build_source_notes(scope: Scope, options: RankOptions) -> Iterator[str]:
    """What stands in for the follows, where none are loaded."""
    if scope.contents.follows:
        return
    if not options.is_continuous:
        yield from build_graph_notes(scope)
        return
    session = scope.session
    export = session.fetch_row("export_properties")
    yield (
        "No follows are loaded, so spread is seen in reposts, quotes and replies. A user who takes"
        " a tag from a followee into a post of their own is easily missed."
    )
    if export["has_reposts"] and not export["has_direct_parents"]:
        yield (
            "Where a repost names only the original, its author gets the credit and delays count"
            " from it. With follows, the chains of reposts can be reconstructed."
        )
    if not export["has_follower_counts"]:
        yield (
            "ρ needs follows or follower counts, and there are none. Tags are ordered by the"
            " adoptions that came from other users. If the posts have a column of counts, load"
            " them again with --followers-column."
        )


def build_fit_notes(options: RankOptions, ranking: pl.DataFrame, all_tags: int) -> Iterator[str]:
    if small := all_tags - len(ranking):
        yield (
            f"{small:,} of {all_tags:,} tags have fewer than {options.min_users} users and are not"
            " ranked. Lower min_users to include them."
        )
    if unfinished := ranking["converged"].not_().sum():
        yield f"The fit did not converge for {unfinished:,} tag(s); see the column `converged`."


def build_model_notes(session: Session, options: RankOptions) -> Iterator[str]:
    """The notes on incomplete data, or on a step that does not suit a discrete model."""
    signs = session.fetch_row("model_signs", lookback=options.lookback)
    if options.is_continuous:
        yield from _describe_gaps(signs, options.sample_rate)
        return
    alternative = ", or the default model, which needs no step."
    if (signs["share_within_step"] or 0) > 0.5:
        yield f"Most tags that spread did so well within one step. Try a shorter step{alternative}"
    if (signs["share_beyond_lookback"] or 0) > 0.5 and options.model != "ipsi":
        yield (
            "Most tags that spread did so after the posts had left the lookback."
            f" Try a longer lookback or step{alternative}"
        )


def _describe_gaps(signs: dict[str, Any], sample_rate: float) -> Iterator[str]:
    if signs["has_mixed_dates"]:
        yield (
            "Many posts have a date and no time of day, so all times are read as dates. To see"
            " faster spread, leave those posts out with where or since."
        )
    if signs["outage_count"]:
        yield (
            f"No post was collected in {signs['outage_count']:,} gap(s), which make up"
            f" {signs['outage_share']:.1%} of the period. They are left out as collector outages."
        )
    if signs["has_follows"]:
        yield from _describe_partial_graph(signs)
    if signs["unmeasured_count"]:
        yield (
            f"{signs['unmeasured_count']:,} tag(s) have no ρ, because the followers of the accounts"
            " that were reposted are unknown. Load their posts too, with follower counts."
        )
    if sample_rate < 1:
        yield f"The estimates are corrected for a sample of {100 * sample_rate:.3g}% of the posts."


def _describe_partial_graph(signs: dict[str, Any]) -> Iterator[str]:
    if (share := signs["known_followee_share"]) is not None and share < 0.95:
        yield (
            f"The graph has the followees of {share:.0%} of the adopters. They stand for the"
            " others wherever the data names no source."
        )
    if signs["counted_count"]:
        yield (
            f"The graph lacks many of the followers who saw {signs['counted_count']:,} tag(s), so"
            " their ρ rests on the follower counts in the posts."
        )
    if signs["unidentified_count"]:
        yield (
            f"{signs['unidentified_count']:,} tag(s) have no ρ or ε. Nearly everyone in the graph"
            " posted one tag, so it seems to hold only adopters. Load the other followers too, or"
            " follower counts."
        )
