"""With no truth: how well each model, step and lookback predicts posts that it has not seen."""

import numpy as np
import polars as pl
from attrs import evolve

from hashtagdb.analysis.runs import Run
from hashtagdb.analysis.scope import Scope, open_scope
from hashtagdb.engine.session import Engine
from hashtagdb.errors import HashtagDBError
from hashtagdb.evaluation.baselines import select_eligible_tags
from hashtagdb.evaluation.options import LOOKBACKS, EvaluationOptions
from hashtagdb.executors import Executor
from hashtagdb.spread import counting, staging
from hashtagdb.spread.fitting import ALL_USERS, ContinuousModel
from hashtagdb.spread.full_ranking import build_unranked_run
from hashtagdb.spread.notes import build_graph_notes
from hashtagdb.spread.options import CONTINUOUS, MODELS, RankOptions

# A tag counts as better predicted if its held-out posts are 20 times likelier.
CLEAR_GAIN = np.log(20)


def compare_models(engine: Engine, options: EvaluationOptions) -> tuple[Run, pl.DataFrame]:
    """One row per model, step and lookback, the best first."""
    if others := [method for method in options.methods if method not in MODELS]:
        raise HashtagDBError(
            f"With no truth, only {', '.join(MODELS)} can be compared, not {others[0]}. Give a"
            " truth table, or leave it out of methods."
        )
    models = options.methods or MODELS
    with open_scope(engine, options) as scope:
        session, first = scope.session, options.build_rank_options()
        for step in options.step or [None]:  # a bad one is refused before the work
            staging.set_model_parameters(session, evolve(first, step=step))
        staging.require_graph(scope)
        run = build_unranked_run(scope, first, list(build_graph_notes(scope)), held_out=True)
        tags = select_eligible_tags(scope, options.min_users)
        if tags.is_empty():
            raise HashtagDBError(f"No tag has {options.min_users} users. Lower min_users.")
        rows = [_score_continuous(scope, first, tags)] if CONTINUOUS in models else []
        rows += [
            _score_discrete(scope, evolve(first, model=model, step=step, lookback=lookback))
            for step in options.step or session.fetch_frame("default_steps")["step"]
            for model in models
            if model != CONTINUOUS
            for lookback in ([1] if model == "ipsi" else options.lookback or LOOKBACKS)
        ]
    return run, pl.concat(rows).sort("bits_per_adoption", descending=True, maintain_order=True)


def _score_continuous(scope: Scope, options: RankOptions, tags: pl.DataFrame) -> pl.DataFrame:
    """It has no steps to hold out, so each half of the users is predicted from the other."""
    session, fits, statistics, parts = scope.session, [], [], []
    for fold in (0, 1):
        model = ContinuousModel(Executor(session), options.seed, options.sample_rate, fold)
        samples = model.fetch_tag_samples(tags["tag_key"].to_list())
        samples = samples.with_columns(pl.col("draw_limit").clip(upper_bound=ALL_USERS // 2))
        model.select_tags(samples)
        model.fit_tags(samples)
        fits.append(session.fetch_arrow("tag_fits"))
        statistics.append({name: session.fetch_arrow(name) for name in ("fit_inputs", "tag_tests")})
    for training_fits, tables in zip(reversed(fits), statistics, strict=True):
        for name, table in (tables | {"training_fits": training_fits}).items():
            session.register_table(name, table)
        parts.append(session.fetch_frame("held_out_users"))
    scores = pl.concat(parts).group_by("tag_key", maintain_order=True).sum()
    return _summarize_scores(scores, CONTINUOUS, step=None, lookback=None)


def _score_discrete(scope: Scope, options: RankOptions) -> pl.DataFrame:
    session, model = scope.session, options.model
    staging.set_model_parameters(session, options)
    step = session.fetch_row("resolved_settings")["step"]
    tags, parts = select_eligible_tags(scope, options.min_users), []
    for _ in staging.iterate_batches(session, tags, f"Testing {model} in steps of {step}"):
        counting.count_exposures(Executor(session), options)
        values = {"delta": options.delta, "has_repeats": model == "ipsi+s"}
        parts.append(session.fetch_frame("held_out_steps", **values))
    lookback = None if model == "ipsi" else options.lookback
    return _summarize_scores(pl.concat(parts), model, step, lookback)


def _summarize_scores(
    scores: pl.DataFrame, model: str, step: str | None, lookback: int | None
) -> pl.DataFrame:
    gain = pl.col("log_likelihood") - pl.col("outside_log_likelihood")
    return scores.select(
        model=pl.lit(model),
        step=pl.lit(step, pl.String),
        lookback=pl.lit(lookback, pl.Int64),
        bits_per_adoption=gain.sum() / np.log(2) / pl.sum("adoptions").clip(lower_bound=1),
        tags_better=(gain > CLEAR_GAIN).sum().cast(pl.Int64),
        tags=pl.len().cast(pl.Int64),
        log_likelihood=pl.sum("log_likelihood"),
        outside_log_likelihood=pl.sum("outside_log_likelihood"),
    )
