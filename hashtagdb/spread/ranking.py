"""The one pipeline behind `rank`, `hashtagdb rank` and `spread()`."""

import polars as pl

from hashtagdb.analysis.runs import AnalysisResult, Run, get_or_compute_run
from hashtagdb.analysis.scope import Scope, open_scope
from hashtagdb.engine.session import Engine, Session
from hashtagdb.spread import batches, notes, staging
from hashtagdb.spread.fitting import ContinuousModel
from hashtagdb.spread.options import RankOptions


def compute_ranking(engine: Engine, options: RankOptions) -> tuple[Run, pl.DataFrame]:
    """Rank every tag that is large enough, or find that done, and return the rows asked for."""
    with open_scope(engine, options) as scope:
        return compute_ranking_in_scope(scope, options)


def compute_ranking_in_scope(scope: Scope, options: RankOptions) -> tuple[Run, pl.DataFrame]:
    """Return the ranking of `scope.tags`, or of all tags, without applying `options.top`."""
    staging.set_model_parameters(scope.session, options)
    run, ranking = get_or_compute_run("rank", scope, options, lambda: _fit_ranking(scope, options))
    if scope.tags is not None:
        ranking = _filter_tags(scope.session, ranking, scope.tags, options.paper)
    return run, ranking


def _fit_ranking(scope: Scope, options: RankOptions) -> AnalysisResult:
    session, is_ranked = scope.session, pl.col("users") >= options.min_users
    staging.require_graph(scope)
    settings = session.fetch_row("resolved_settings")
    if not options.is_continuous:
        sizes = staging.fetch_tag_sizes(session).with_columns(
            exposure_count="remaining_exposure_count"
        )
        fits = batches.fit_batches(scope.executor, sizes.filter(is_ranked), options)
    if options.paper:
        session.register_table("model_estimates", fits)
        session.bind_relation("verdicts", "no_verdicts")
    else:
        # Every model's verdicts rest on the continuous one, which no choice of step can mislead.
        model = ContinuousModel(scope.executor, options.seed, options.sample_rate)
        sizes = model.fetch_tag_samples()
        model.select_tags(sizes.filter(is_ranked))
        settings |= model.fit_tags(sizes.filter(is_ranked))
        settings |= session.fetch_row("resolved_clock")
        model.retest_sampled_tags()
        estimates = session.fetch_arrow("tag_estimates") if options.is_continuous else fits
        session.register_table("model_estimates", estimates)
    session.register_table("ranked_tags", sizes.select("tag_key", "users", "posts"))
    ranking = session.fetch_frame("ranking", is_continuous=options.is_continuous)
    remarks = [
        *notes.build_source_notes(scope, options),
        *notes.build_fit_notes(options, ranking, len(sizes)),
    ]
    if not options.paper:
        remarks += notes.build_model_notes(session, options)
    return AnalysisResult(ranking, settings, remarks)


def _filter_tags(
    session: Session, ranking: pl.DataFrame, tags: list[str], paper: bool
) -> pl.DataFrame:
    """The rows of these tags. One too small to rank gets a row without a rank."""
    ranked = ranking.filter(pl.col("tag").is_in(tags))
    small = session.fetch_frame("small_tags", tags=list({*tags} - {*ranked["tag"]}), paper=paper)
    return pl.concat([ranked, small], how="diagonal_relaxed")
