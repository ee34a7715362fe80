"""The scores that the models are compared with: two from the paper, and two in everyday use."""

from attrs import field, frozen
lazy import polars as pl

from hashtagdb.analysis import parsers
from hashtagdb.analysis.definition import Macro, define_analysis
from hashtagdb.analysis.options import MODEL_GROUP, AnalysisOptions, describe_option, wrap_parsers
from hashtagdb.spread.options import RankOptions
lazy from hashtagdb.analysis.runs import Run
lazy from hashtagdb.analysis.scope import Scope, open_scope, require_posters_in_graph
lazy from hashtagdb.engine.session import Engine
lazy from hashtagdb.spread import staging
lazy from hashtagdb.spread.full_ranking import bind_any_graph, build_unranked_run
lazy from hashtagdb.spread.notes import build_graph_notes


@frozen(kw_only=True, field_transformer=wrap_parsers)
class BaselineOptions(AnalysisOptions):
    """The options of `baselines`."""

    step: str | None = field(
        default=None,
        converter=parsers.parse_duration,
        metadata=describe_option(
            MODEL_GROUP, "LENGTH", "The time step of CM, such as 6h.", default="from the data"
        ),
    )


def compute_baselines(engine: Engine, options: BaselineOptions) -> tuple[Run, pl.DataFrame]:
    """One row per tag that is large enough or asked for, the most used first."""
    with open_scope(engine, options) as scope:
        session = scope.session
        # Under ipsi a tag's estimated cost is one exposure per user and follower, as here.
        ranking = RankOptions.from_shared(options, model="ipsi")
        has_graph = bind_any_graph(scope, ranking)
        if scope.contents.follows:
            require_posters_in_graph(session)
        tags = select_eligible_tags(scope, options.min_users)
        batches = staging.iterate_batches(session, tags, "Scoring the baselines")
        parts = [session.fetch_frame("baseline_scores") for _ in batches]
        rows = pl.concat(parts).sort("count", "tag", descending=[True, False])
        if not has_graph:
            rows = rows.with_columns(pl.col("nv", "nv_epsilon") * None)
        notes = list(build_graph_notes(scope)) if has_graph else ["With no graph, NV has no value."]
        return build_unranked_run(scope, ranking, notes, rows=len(rows)), rows[: options.top]


_MACRO = Macro(
    name="baselines",
    columns="tag varchar, count bigint, mastodon double, cm double, nv double, nv_epsilon double",
    released_parameters="step min_users since until last where exclude_users seed tags top"
    " scheduler partitions",
)


@define_analysis(BaselineOptions, macros=[_MACRO], omitted=["seed", "scheduler", "partitions"])
def score_baselines(engine: Engine, options: BaselineOptions) -> tuple[Run, pl.DataFrame]:
    """Score tags by user count, Mastodon's trend score, and Kim and Seo's CM and NV.

    Returns one row per tag, the most used first.
    """
    return compute_baselines(engine, options)


def select_eligible_tags(scope: Scope, min_users: int) -> pl.DataFrame:
    """Stage `tag_sizes`, and return the rows of the tags asked for, or else of those that count."""
    sizes = staging.fetch_tag_sizes(scope.session)
    sizes = sizes.join(scope.session.query_frame("from _store.tags"), "tag_key")
    if scope.tags is None:
        return sizes.filter(pl.col("users") >= min_users)
    return sizes.filter(pl.col("tag").is_in(scope.tags))
