"""Tracing each adoption to its sources: known parents first, and then the fitted model."""

from dataclasses import replace

import polars as pl

from hashtagdb.analysis.runs import Run
from hashtagdb.analysis.scope import Scope
from hashtagdb.engine.session import Session
from hashtagdb.executors import Executor
from hashtagdb.spread import counting, staging
from hashtagdb.spread.descendants import count_batch_descendants
from hashtagdb.spread.fitting import ALL_USERS, ContinuousModel
from hashtagdb.spread.options import RankOptions
from hashtagdb.spread.ranking import compute_ranking_in_scope

# These verdicts rest on evidence that the network share is small, so the model names no source.
NO_SPREAD = ("community", "external")


def attribute_adoptions(scope: Scope, options: RankOptions, tag_keys: list[int]) -> pl.DataFrame:
    """`tag_key`, `user_key`, `adoptions` and `descendants`, for users with attributed adoptions.

    The verdicts come from the ranking with these options, which is made if it is not stored.
    """
    session = scope.session
    run, ranking = compute_ranking_in_scope(replace(scope, tags=None), options)
    staging.bind_graph(scope)
    tags = session.query_frame("from _store.tags").filter(pl.col("tag_key").is_in(tag_keys))
    refit_tags(session, options, run, tags.join(ranking, "tag", "left"))
    sizes = staging.fetch_tag_sizes(session).join(tags, "tag_key", "semi")
    credits = []
    for _ in staging.iterate_batches(
        session, sizes, f"Tracing the adoptions of {len(sizes):,} tag(s)"
    ):
        bind_model_sources(session, options)
        credits.append(count_batch_descendants(session))
    return pl.concat(credits).sort("tag_key", "user_key")


def refit_tags(session: Session, options: RankOptions, run: Run, rows: pl.DataFrame) -> None:
    """Repeat the continuous fits behind these `rows` of a ranking, which need a `tag_key`.

    A ranking stores only its results and the pooled kernel, from which the same fits follow.
    """
    is_attributed = pl.col("verdict").is_in(NO_SPREAD).not_().fill_null(True)
    session.register_table("attributed_tags", rows.filter(is_attributed).select("tag_key"))
    if options.paper:
        session.bind_relation("chain_probabilities", "no_chains")
        return
    model = ContinuousModel(Executor(session), options.seed, options.sample_rate)
    tags = model.fetch_tag_samples(rows["tag_key"].to_list())
    model.select_tags(tags.with_columns(draw_limit=ALL_USERS))
    model.fit_tags(tags, run.settings)
    session.register_table("model_estimates", rows)
    session.execute_file("statements/restore_p_values")
    session.register_table("q_values", rows.select("tag_key", "q_value"))
    if (tags["draw_limit"] < ALL_USERS).any():
        model.count_all_exposures(tags)


def bind_model_sources(session: Session, options: RankOptions) -> None:
    """Bind `model_sources`, an input of `sources`, for the current batch. It needs `refit_tags`."""
    if options.is_continuous:
        session.bind_relation("model_sources", "continuous_sources")
    else:
        prepare_fitted_cells(session, options)
        session.bind_relation("model_sources", "discrete_sources")


def prepare_fitted_cells(session: Session, options: RankOptions) -> None:
    """Provide the inputs of `fitted_cells` for a discrete model and the current batch."""
    session.set_parameters(delta=options.delta)
    counting.count_exposures(Executor(session), options)
