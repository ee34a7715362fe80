"""Every method against a truth."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from hashtagdb.analysis.runs import Run, set_latest_run
from hashtagdb.analysis.scope import open_scope
from hashtagdb.engine.session import Engine
from hashtagdb.errors import HashtagDBError
from hashtagdb.evaluation.baselines import BaselineOptions, compute_baselines, select_eligible_tags
from hashtagdb.evaluation.options import (
    BASELINES,
    METHODS,
    PAPER,
    SPREAD_METHODS,
    EvaluationOptions,
)
from hashtagdb.evaluation.truth import require_known_tags
from hashtagdb.influence.options import METHODS as MEME_METHODS
from hashtagdb.influence.options import MemeOptions
from hashtagdb.influence.rankings import compute_memes
from hashtagdb.spread.formatting import SPREAD
from hashtagdb.spread.full_ranking import bind_any_graph, build_unranked_run
from hashtagdb.spread.notes import build_graph_notes
from hashtagdb.spread.options import CONTINUOUS
from hashtagdb.spread.ranking import compute_ranking
lazy from hashtagdb import similarity  # SciPy is slow to import

_WITH_EPSILON = (*SPREAD_METHODS, "nv")
_DEFAULTS = (CONTINUOUS,)


def compare_methods(
    engine: Engine, truth: pl.DataFrame, options: EvaluationOptions
) -> tuple[Run, pl.DataFrame]:
    """One row per k and method, the best first. A method that the data cannot feed is left out."""
    if len(options.step) > 1 or len(options.lookback) > 1:
        raise HashtagDBError(
            "Against a truth, give one step and one lookback. To compare several, use held_out."
        )
    run = _build_evaluation_run(engine, truth, options)
    methods = options.methods or (_WITH_EPSILON if options.rate == "epsilon" else METHODS)
    scorer, parts, left_out = _Scorer(engine, options), {}, defaultdict(list)
    with _preserve_latest_runs(engine):
        # With no earlier run to keep, the `latest_` views then show the default methods.
        for method in sorted(methods, key=_DEFAULTS.__contains__):
            try:
                parts[method] = _measure_scores(
                    method, truth, scorer.compute_scores(method), options.k
                )
            except HashtagDBError as reason:
                if options.methods:
                    raise
                left_out[str(reason).replace(f"The method {method}", "Such a method")].append(
                    method
                )
    if not parts:
        raise HashtagDBError(next(iter(left_out)))
    notes = [f"Left out {', '.join(names)}. {reason}" for reason, names in left_out.items()]
    rows = pl.concat(parts[method] for method in methods if method in parts)
    notes += _build_unscored_notes(rows, MemeOptions.from_shared(options))
    return (
        replace(run, notes=run.notes + notes),
        rows.sort("k", "ndcg", descending=[False, True], maintain_order=True),
    )


def _build_unscored_notes(rows: pl.DataFrame, options: MemeOptions) -> Iterator[str]:
    """Most of `memes`'s methods see only repeat posters, and may so miss a whole kind of tag."""
    methods = [method for method in MEME_METHODS if options.get_min_posts(method) > 1]
    short = rows.filter(pl.col("method").is_in(methods), pl.col("tags") < pl.max("tags"))
    if len(short):
        yield (
            f"Only users with at least {options.get_min_posts(methods[0])} posts of a tag count for"
            f" {', '.join(short['method'].unique(maintain_order=True))}, so some tags get no score."
            " Lower min_posts to include them."
        )


def _build_evaluation_run(engine: Engine, truth: pl.DataFrame, options: EvaluationOptions) -> Run:
    with open_scope(engine, options) as scope:
        require_known_tags(scope.session, truth)
        has_graph = bind_any_graph(scope, options.build_rank_options())
        notes = list(build_graph_notes(scope)) if has_graph else []
        if small := truth.join(
            select_eligible_tags(scope, options.min_users), "tag", "anti"
        ).height:
            notes.append(
                f"{small:,} of the truth's tags have fewer than {options.min_users} users in the"
                " period, so every method puts them last. Lower min_users to rank them."
            )
        facts = {"held_out": False, "rate": options.rate, "truth_tags": len(truth)}
        return build_unranked_run(scope, options.build_rank_options(), notes, **facts)


@dataclass(frozen=True)
class _Scorer:
    engine: Engine
    options: EvaluationOptions

    def compute_scores(self, method: str) -> pl.DataFrame:
        """The columns tag and score, where more is better."""
        options, is_epsilon = self.options, self.options.rate == "epsilon"
        if is_epsilon and method not in _WITH_EPSILON:
            raise HashtagDBError(f"{method} estimates no ε. Leave it out of methods.")
        if method in BASELINES:
            return self._baselines.select("tag", score="nv_epsilon" if is_epsilon else method)
        if method in SPREAD_METHODS:
            model = method.removeprefix(PAPER)
            rows = compute_ranking(
                self.engine, options.build_rank_options(model=model, paper=model != method)
            )[1]
            # What `rank` orders by, without its tie-breakers.
            has_score = pl.col("rho").is_not_null() | pl.col("verdict").is_in(SPREAD)
            speed = pl.when(has_score).then(-pl.min("rank").over("verdict", "rho"))
            return rows.select("tag", score="epsilon" if is_epsilon else speed)
        asked = MemeOptions.from_shared(options, method=method)
        run, rows = compute_memes(self.engine, asked)
        if run.settings["method"] != method:
            raise HashtagDBError(f"The method {method} needs follows, reposts or replies.")
        return rows.select("tag", "score")

    @cached_property
    def _baselines(self) -> pl.DataFrame:
        step = self.options.build_rank_options().step
        return compute_baselines(self.engine, BaselineOptions.from_shared(self.options, step=step))[
            1
        ]


def _measure_scores(
    method: str, truth: pl.DataFrame, scores: pl.DataFrame, depths: tuple[int, ...]
) -> pl.DataFrame:
    rows = truth.join(scores, "tag", "left")
    if not (scored := rows["score"].count()):
        raise HashtagDBError(
            "No tag of the truth gets a score. Lower min_users or min_posts, or load a graph."
        )
    # Tags without a score come last.
    judged = rows["score"].rank("dense").fill_null(0).to_numpy(), rows["relevance"].to_numpy()
    return pl.DataFrame(
        {
            "method": method,
            "k": depths,
            "ndcg": [similarity.ndcg(*judged, k) for k in depths],
            "precision": [similarity.precision(*judged, k) for k in depths],
            "kendall_tau": similarity.concordance(*judged),
            "edit_similarity": similarity.alignment(*judged),
            "tags": scored,
        }
    )


@contextmanager
def _preserve_latest_runs(engine: Engine) -> Iterator[None]:
    """The runs of an evaluation are stored for reuse, but are not what the user last asked for."""
    with engine.session() as session:
        latest = session.fetch_frame("statements/latest_runs")["run_id"].to_list()
        try:
            yield
        finally:
            for run_id in latest:
                set_latest_run(session, run_id)
