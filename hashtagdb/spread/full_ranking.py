"""The ranking that an explanation rests on, also for data that has no graph to rank by."""

from dataclasses import replace

import polars as pl

from hashtagdb.analysis.runs import Run, build_run
from hashtagdb.analysis.scope import Scope
from hashtagdb.spread import staging
from hashtagdb.spread.columns import RANKING_ROW
from hashtagdb.spread.formatting import NO_GRAPH
from hashtagdb.spread.options import RankOptions
from hashtagdb.spread.ranking import compute_ranking_in_scope


def get_full_ranking(scope: Scope, options: RankOptions) -> tuple[Run, pl.DataFrame]:
    """The whole ranking, and then unranked rows for the rest of `scope.tags`.

    With no graph every tag is unranked, the most used first. It leaves the graph staged.
    """
    session, requested_tags = scope.session, scope.tags or []
    if not bind_any_graph(scope, options):
        run = build_unranked_run(scope, options, [staging.NO_EDGES], graph=NO_GRAPH)
        ranking = session.query_frame(f"select unnest(null::struct({RANKING_ROW})) limit 0")
        session.set_parameters(only_tag=None)
        eligible_tags = session.fetch_frame("eligible_tags", min_users=options.min_users)
        requested_tags = [*requested_tags, *eligible_tags["tag"]]
    else:
        run, ranking = compute_ranking_in_scope(replace(scope, tags=None), options)
    unranked = session.fetch_frame(
        "small_tags", tags=list({*requested_tags} - {*ranking["tag"]}), paper=options.paper
    ).sort("users", descending=True, maintain_order=True)
    return run, pl.concat([ranking, unranked], how="diagonal_relaxed")


def bind_any_graph(scope: Scope, options: RankOptions) -> bool:
    """Stage the settings and the graph, and say whether there is one."""
    staging.set_model_parameters(scope.session, options)
    return staging.bind_graph(scope)


def build_unranked_run(
    scope: Scope, options: RankOptions, notes: list[str], **decided: object
) -> Run:
    """The settings and notes of work that ranked nothing, in the form of a ranking's."""
    return build_run(
        scope, options, notes, **scope.session.fetch_row("resolved_settings") | decided
    )
