"""`explain`, `transmissions` and `activity`."""

from typing import Any

from attrs import evolve, field, frozen
lazy import polars as pl

from hashtagdb.analysis import parsers
from hashtagdb.analysis.definition import Macro, define_analysis
from hashtagdb.analysis.options import OUTPUT_GROUP, describe_option, wrap_parsers
from hashtagdb.spread.columns import convert_delay_to_duration
from hashtagdb.spread.options import RankOptions
from hashtagdb.spread.tag_options import TagOptions
lazy from hashtagdb.analysis.runs import Run
lazy from hashtagdb.analysis.scope import Scope, open_scope
lazy from hashtagdb.engine.session import Engine, Session
lazy from hashtagdb.spread import cascade_trees, evidence, staging
lazy from hashtagdb.spread.attribution import bind_model_sources, prepare_fitted_cells, refit_tags
lazy from hashtagdb.spread.explanation import Explanation
lazy from hashtagdb.spread.full_ranking import get_full_ranking

LISTED_USERS = 5
_DELAY_COLUMNS = ("from_seconds", "to_seconds", "probability", "cumulative_share")
_EXPOSURE_COUNT_COLUMNS = ("followees", "followees_to", "trials", "adoptions")
_EXPOSURE_RATE_COLUMNS = ("observed", "observed_low", "observed_high", "fitted", "by_timing")


@frozen(kw_only=True, field_transformer=wrap_parsers)
class ExplainOptions(TagOptions):
    """The options of `explain`."""

    top: int = field(
        default=LISTED_USERS,
        converter=parsers.parse_integer,
        metadata=describe_option(
            OUTPUT_GROUP,
            "N",
            f"List this many users and posts instead of {LISTED_USERS}.",
            affects_result=False,
        ),
    )


@define_analysis(ExplainOptions, omitted=["tags"])
def explain_tag(engine: Engine, options: ExplainOptions) -> tuple[Run, Explanation]:
    """Show why a tag got its verdict.

    Returns an `Explanation`. A stored ranking with the same options is reused.
    """
    with open_scope(engine, options.build_rank_options()) as scope:
        run, row = _refit_tag_row(scope, options)
        return run, explain_row(scope.session, options, run, row, options.top)


def explain_row(
    session: Session, options: RankOptions, run: Run, row: pl.DataFrame, listed: int = LISTED_USERS
) -> Explanation:
    """Explain one of the rows that `refit_rows` returned in this session."""
    figures = row.row(0, named=True)
    _attribute_adoptions(session, options, figures["tag_key"])
    tag_users = session.fetch_frame("tag_users")
    sources = session.fetch_frame("likeliest_sources")
    trees = cascade_trees.build_trees(sources)
    measured = cascade_trees.measure_trees(trees).with_row_index("cascade", offset=1)
    summary = (
        convert_delay_to_duration(row.drop("tag_key"))
        .with_columns(
            adopters=len(sources),
            cascade_users=measured["users"].head(1).max(),
            cascade_depth=measured["depth"].head(1).max(),
            structural_virality=measured["structural_virality"].head(1).max(),
        )
        .cast({"cascade_users": pl.Int64, "cascade_depth": pl.Int32, "structural_virality": float})
    )

    timeline = session.fetch_frame("timeline")
    facts = summary.row(0, named=True)
    if not options.paper:
        facts |= session.fetch_row("reason", tag_key=figures["tag_key"], adopters=len(sources))
    facts |= {"exposure_step": run.settings["step"], "ratio": None}
    exposure = pl.DataFrame(
        schema=dict.fromkeys(_EXPOSURE_COUNT_COLUMNS, pl.Int64)
        | dict.fromkeys(_EXPOSURE_RATE_COLUMNS, pl.Float64)
    )
    if _has_valid_exposures(facts, run, timeline):
        facts["exposure_step"] = _build_exposure_cells(session, options, run, figures)
        facts |= session.fetch_row("contrast")
        exposure = session.fetch_frame("exposure_curve")
    posters = tag_users.drop_nulls("first_post_at").sort("first_post_at", "user_id")
    spreaders = tag_users.filter(pl.col("traced") > 0).sort(-pl.col("traced"), "user_id")
    members = trees.join(measured.select("root", "cascade"), "root").sort("cascade", "node")
    return Explanation(
        summary=summary,
        evidence=evidence.build_sentences(facts, run.settings, timeline),
        timeline=timeline,
        exposure=exposure,
        exposure_step=facts["exposure_step"],
        delays=_fetch_delays(session, options, figures),
        first_users=posters.drop("user_key").head(listed),
        spreaders=spreaders.drop("user_key").head(listed),
        originals=session.fetch_frame("originals", tag_key=figures["tag_key"], row_count=listed),
        cascades=_add_user_names(
            measured, tag_users, "cascade", "users", "depth", "structural_virality"
        ),
        tree=_add_user_names(members, tag_users, "cascade", "node", "parent", "depth"),
        run=run,
    )


@frozen(kw_only=True, field_transformer=wrap_parsers)
class TransmissionOptions(TagOptions):
    """The options of `transmissions`."""

    gephi: bool = field(
        default=False,
        converter=parsers.parse_boolean,
        metadata=describe_option(
            OUTPUT_GROUP,
            None,
            "Give the columns of an edge table for Gephi.",
            details="Gephi opens it as CSV.",
            affects_result=False,
        ),
    )


_TRANSMISSIONS_MACRO = Macro(
    name="transmissions",
    columns="source varchar, target varchar, probability double, basis varchar,"
    " adopted_at timestamptz, source_handle varchar, target_handle varchar, is_recorded boolean",
    released_parameters="tag model step lookback delta paper min_users since until last where"
    " exclude_users seed tags top scheduler partitions sample_rate",
    omitted=("gephi",),
)


@define_analysis(TransmissionOptions, macros=[_TRANSMISSIONS_MACRO], omitted=["tags", "top"])
def list_transmissions(engine: Engine, options: TransmissionOptions) -> tuple[Run, pl.DataFrame]:
    """List who probably passed a tag to whom.

    Returns one row per adoption and possible source. 1 − `sum(probability)` is the probability
    that the adoption was external.
    """
    with open_scope(engine, options.build_rank_options()) as scope:
        run, row = _refit_tag_row(scope, options)
        _attribute_adoptions(scope.session, options, row["tag_key"].item())
        rows = scope.session.fetch_frame("transmissions")[: options.top]
    return run, _convert_to_gephi_edges(rows) if options.gephi else rows


def _convert_to_gephi_edges(transmissions: pl.DataFrame) -> pl.DataFrame:
    """The columns that Gephi knows in an edge table, with one row for each pair of users.

    An edge table cannot label nodes, so a user goes by their handle if it is theirs alone. Reposts
    of an unknown author have no edge. A pair with several bases gets a recorded one if it has any.
    """
    transmissions = transmissions.drop_nulls("source")
    users = pl.concat(
        transmissions.select(id=end, handle=f"{end}_handle") for end in ("source", "target")
    ).unique()
    # In CSV a leading @ would get an apostrophe, which Gephi keeps.
    id_with_at_sign = pl.when(pl.col("id").str.starts_with("@")).then("id")
    handle = pl.coalesce("handle", id_with_at_sign).str.strip_chars_start("@")
    named = users.filter(handle.is_unique() & ~handle.is_in(pl.col("id").implode()))
    names = dict(named.select("id", handle).drop_nulls().iter_rows())
    return (
        transmissions.group_by("source", "target", maintain_order=True)
        .agg(
            Weight=pl.col("probability").sum(),
            Basis=pl.col("basis").sort_by("is_recorded", "basis").last(),
        )
        .select(
            Source=pl.col("source").replace(names),
            Target=pl.col("target").replace(names),
            Type=pl.lit("Directed"),
            Weight="Weight",
            Basis="Basis",
        )
    )


@frozen(kw_only=True, field_transformer=wrap_parsers)
class ActivityOptions(RankOptions):
    """The options of `activity`."""

    tags: tuple[str, ...] = field(
        converter=parsers.parse_names,
        metadata=describe_option(OUTPUT_GROUP, "A,B", "The tags to count.", affects_result=False),
        kw_only=False,
    )
    slices: int = field(
        default=100,
        converter=parsers.parse_integer,
        metadata=describe_option(
            OUTPUT_GROUP, "N", "The maximum number of time slices.", affects_result=False
        ),
    )


@define_analysis(ActivityOptions, omitted=["top"])
def count_activity(engine: Engine, options: ActivityOptions) -> tuple[None, pl.DataFrame]:
    """Count the posts of tags over time.

    Returns the `posts` of each `tag` in each slice of steps from `starts_at`. It needs no ranking,
    and does not change `last_run`.
    """
    with open_scope(engine, options) as scope:
        staging.set_model_parameters(scope.session, options)
        return None, scope.session.fetch_frame("activity", tags=scope.tags, slices=options.slices)


def refit_rows(
    session: Session, options: RankOptions, run: Run, rows: pl.DataFrame
) -> pl.DataFrame:
    """Prepare to explain these rows of the ranking, and return them with their `tag_key`."""
    session.engine.report("Tracing the adoptions", None)
    rows = rows.join(session.query_frame("from _store.tags"), "tag", maintain_order="left")
    refit_tags(session, options, run, rows)
    return rows


def _refit_tag_row(scope: Scope, options: RankOptions) -> tuple[Run, pl.DataFrame]:
    run, ranking = get_full_ranking(scope, options)
    row = ranking.filter(pl.col("tag").is_in(scope.tags or []))
    return run, refit_rows(scope.session, options, run, row)


def _attribute_adoptions(session: Session, options: RankOptions, tag_key: int) -> None:
    staging.set_model_parameters(session, options)
    session.set_parameters(only_tag=tag_key, tag_keys=[tag_key])
    bind_model_sources(session, options)


def _has_valid_exposures(tag: dict[str, Any], run: Run, timeline: pl.DataFrame) -> bool:
    """Whether loaded follows include the non-adopting followers, and could have carried the tag."""
    adoption_count, off_graph_count = timeline["adoptions", "other_reposts"].sum().row(0)
    return bool(
        run.settings["graph"] == "follows"
        and not (tag["rank"] and tag.get("lacks_followers"))
        and off_graph_count <= adoption_count / 2
    )


def _build_exposure_cells(
    session: Session, options: RankOptions, run: Run, tag: dict[str, Any]
) -> str:
    """Stage the `fitted_cells` of the exposure curve, and return their step.

    The continuous model has no cells. Its curve is that of ipsi+, at a step that suits the tag.
    """
    if not options.is_continuous:
        return str(run.settings["step"])
    step = session.fetch_row("exposure_step", delay_seconds=tag["median_delay"])["step"]
    discrete = evolve(options, model="ipsi+", step=step)
    staging.set_model_parameters(session, discrete)
    prepare_fitted_cells(session, discrete)
    return str(step)


def _fetch_delays(session: Session, options: RankOptions, tag: dict[str, Any]) -> pl.DataFrame:
    if tag["median_delay"] is None:
        return pl.DataFrame(schema=dict.fromkeys(_DELAY_COLUMNS, pl.Float64))
    delays = session.fetch_frame("delays", tag_key=tag["tag_key"], sample_rate=options.sample_rate)
    return (
        delays.with_columns(probability=pl.lit(None, pl.Float64)) if tag["rho"] is None else delays
    )


def _add_user_names(rows: pl.DataFrame, tag_users: pl.DataFrame, *columns: str) -> pl.DataFrame:
    named = rows.join(tag_users, "user_key", maintain_order="left")
    return named.select(*columns, "user_id", "handle", "first_post_at")
