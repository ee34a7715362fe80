"""`evaluate`: against the truth that was given or simulated, or else on held-out steps."""

from functools import partial

lazy import polars as pl

from hashtagdb.analysis.definition import define_analysis
from hashtagdb.errors import HashtagDBError
from hashtagdb.evaluation.options import DEFAULT_K, DEFAULT_RATE, EvaluationOptions
lazy from hashtagdb.analysis.runs import Run
lazy from hashtagdb.charts.evaluation import save_chart
lazy from hashtagdb.engine.output_files import require_not_source
lazy from hashtagdb.engine.session import Engine
lazy from hashtagdb.evaluation import ground_truth, held_out
lazy from hashtagdb.evaluation.truth import read_simulated_truth, read_truth
lazy from hashtagdb.loading.source_files import is_source_file
lazy from hashtagdb.simulation.simulate import Contents


@define_analysis(
    EvaluationOptions, omitted=["tags", "top", "scheduler", "partitions"], uses_calling_thread=True
)
def evaluate_methods(engine: Engine, options: EvaluationOptions) -> tuple[Run, pl.DataFrame]:
    """Judge each method against a truth, or each model on held-out posts.

    Returns one row per method; with no truth, one per model, step and lookback. The best is first.
    """
    if options.chart:
        require_not_source(options.chart, partial(is_source_file, engine))
    run, rows = engine.run_interruptibly(lambda: _compare_methods(engine, options))
    if options.chart:
        save_chart(rows, options.chart)
    return run, rows


def _compare_methods(engine: Engine, options: EvaluationOptions) -> tuple[Run, pl.DataFrame]:
    table = options.truth
    if table is not None and options.held_out:
        raise HashtagDBError("held_out is for data with no truth. Give either it or a truth table.")
    if table is not None:
        return ground_truth.compare_methods(engine, read_truth(table, options.rate), options)
    with engine.session() as session:
        is_simulated = Contents.from_session(session).has_truth and not options.held_out
        truth = read_simulated_truth(session, options.rate) if is_simulated else None
    if truth is not None:
        return ground_truth.compare_methods(engine, truth, options)
    if (options.k, options.rate) != (DEFAULT_K, DEFAULT_RATE):
        raise HashtagDBError("k and rate need a truth. Give a table of tag and relevance or rank.")
    return held_out.compare_models(engine, options)
