"""`trend`: the ranking over rolling periods, as Kim and Seo propose for monitoring."""

from dataclasses import replace
from datetime import datetime

from attrs import evolve, field, frozen
lazy import polars as pl

from hashtagdb.analysis import parsers
from hashtagdb.analysis.definition import define_analysis
from hashtagdb.analysis.options import describe_option, wrap_parsers
from hashtagdb.errors import HashtagDBError
from hashtagdb.spread.columns import convert_delay_to_duration
from hashtagdb.spread.options import RankOptions
lazy from hashtagdb.analysis.runs import Run, set_latest_run
lazy from hashtagdb.analysis.scope import Scope, open_scope, require_duration
lazy from hashtagdb.engine.session import Engine
lazy from hashtagdb.spread.ranking import compute_ranking

MAX_WINDOWS = 500


@frozen(kw_only=True, field_transformer=wrap_parsers)
class TrendOptions(RankOptions):
    """The options of `trend`."""

    period: str | None = field(
        default=None,
        converter=parsers.parse_duration,
        metadata=describe_option(
            "Rolling periods",
            "LENGTH",
            "The length of each period, such as 7d.",
            details="By default it is the longest common length that fits the data three times."
            " Periods are counted back from the end.",
            affects_result=False,
            default="from the data",
        ),
        kw_only=False,
    )
    every: str | None = field(
        default=None,
        converter=parsers.parse_duration,
        metadata=describe_option(
            "Rolling periods",
            "LENGTH",
            "The time between the starts of two periods.",
            affects_result=False,
            default="their length",
        ),
        kw_only=False,
    )


@define_analysis(TrendOptions)
def compute_trend(engine: Engine, options: TrendOptions) -> tuple[Run, pl.DataFrame]:
    """Rank over rolling periods: what rose, fell and is new.

    Returns one row per period and tag: the ranking, and its `change` from the period before. Each
    period is a run of `rank`, and `last_run` is that of the newest.
    """
    with open_scope(engine, options) as scope:
        windows = _list_windows(scope, options)
        newest, *older = windows.filter("has_mentions").sort("age").iter_rows(named=True)
        rank_options = evolve(options, last=None, tags=None, top=None)
        run, ranking = compute_ranking(
            engine, _restrict_period(rank_options, newest["period_start"], newest["period_end"])
        )
        rankings = [ranking.with_columns(age=newest["age"])]
        # ε and a discrete ρ are rates per step, so all windows need the same one.
        rank_options = evolve(rank_options, step=run.settings["step"])
        for window in older:
            _, ranking = compute_ranking(
                engine, _restrict_period(rank_options, window["period_start"], window["period_end"])
            )
            rankings.append(ranking.with_columns(age=window["age"]))

        set_latest_run(scope.session, run.run_id)
        scope.session.register_table("windows", windows)
        scope.session.register_table("rankings", pl.concat(rankings))
        rows = scope.session.fetch_frame("trend_changes")
    if scope.tags is not None:
        rows = rows.filter(pl.col("tag").is_in(scope.tags))
    if options.top is not None:
        was_top = (pl.col("previous_rank") <= options.top) & pl.col("change").is_not_null()
        rows = rows.filter((pl.col("rank") <= options.top) | was_top)

    notes = list(dict.fromkeys([*scope.notes, *run.notes]))
    if empty := len(windows) - len(rankings):
        notes.append(f"{empty:,} of the {len(windows):,} periods have no post with a hashtag.")
    settings = run.settings | {
        "period": newest["period"],
        "every": newest["every"],
        "period_ends": [end.isoformat() for end in windows["period_end"].reverse()],
    }
    return replace(run, settings=settings, notes=notes), convert_delay_to_duration(rows)


def _restrict_period(options: RankOptions, since: datetime, until: datetime) -> RankOptions:
    return evolve(options, since=since, until=until)


def _list_windows(scope: Scope, options: TrendOptions) -> pl.DataFrame:
    session = scope.session
    # Where the last microsecond starts, by the rule that `last` uses for a period's end.
    final = session.fetch_row(
        "requested_period", since=None, until=options.until, last="1 microsecond"
    )
    windows = session.fetch_frame(
        "windows",
        final_at=final["requested_since"],
        period=require_duration(session, "period", options.period),
        every=require_duration(session, "every", options.every),
        most=MAX_WINDOWS + 1,
    )
    span = scope.contents.time_formatter.format_span(scope.period.first_at, scope.period.last_at)
    if len(windows) < 2 or not windows["has_mentions"].any():
        raise HashtagDBError(
            f"A trend needs at least two periods, and they do not fit in {span}. Give a shorter"
            " period or every."
        )
    if len(windows) > MAX_WINDOWS:
        raise HashtagDBError(
            f"There are more than {MAX_WINDOWS} periods in {span}. Give a longer every, or limit"
            " the time with since or last."
        )
    return windows
