"""Which posts, users and period a run looks at."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import duckdb
import polars as pl

from hashtagdb import hashtags
from hashtagdb.analysis.clock import PeriodNumber, TimeFormatter, get_period_number
from hashtagdb.analysis.options import AnalysisOptions
from hashtagdb.analysis.parsers import build_timestamp_error
from hashtagdb.engine import definitions
from hashtagdb.engine.session import SHIPPED_CATALOG, Engine, Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.executors import Executor, open_executor

# If posters and the graph overlap by less, the two inputs are naming users differently.
MIN_OVERLAP = 0.01


@dataclass(frozen=True)
class DatasetSummary:
    """The row of sql/relations/scope/contents.sql."""

    loads: list[int]
    posts: int
    mentions: int
    follows: int
    counts_periods: bool
    matched_names: int
    dropped_posts_digest: int | None

    @property
    def time_formatter(self) -> TimeFormatter:
        return TimeFormatter(self.counts_periods)


@dataclass(frozen=True)
class Period:
    """The row of sql/relations/scope/period.sql."""

    first_at: datetime
    last_at: datetime
    data_first_at: datetime
    data_last_at: datetime
    strays: int
    earlier_mention_count: int
    has_mentions: bool


@dataclass(frozen=True)
class Scope:
    """A session with the inputs and parameters of the relations in sql/relations/scope/.

    Attributes:
        tags: The stored form of the tags asked for by name.
    """

    session: Session
    executor: Executor
    contents: DatasetSummary
    period: Period
    tags: list[str] | None
    notes: list[str]

    def get_settings(self) -> dict[str, Any]:
        """What the settings of every run say about its period."""
        return {
            "first_at": self.period.first_at.isoformat(),
            "last_at": self.period.last_at.isoformat(),
            "counts_periods": self.contents.counts_periods,
        }


@contextmanager
def open_scope(engine: Engine, options: AnalysisOptions) -> Iterator[Scope]:
    """Apply the filters and settle the period, or say why nothing is left."""
    with (
        engine.write_lock,
        engine.session() as session,
        open_executor(session, options.scheduler, options.partitions) as executor,
    ):
        engine.report("Preparing", None)
        contents = _apply_filters(session, options)
        tags = None if options.tags is None else _resolve_tags(session, options.tags)
        period = _resolve_period(session, options, contents.time_formatter)
        notes = list(_build_notes(options, contents, period))
        yield Scope(session, executor, contents, period, tags, notes)


def require_duration(session: Session, name: str, duration: str | None) -> str | None:
    """The duration in a form that SQL reads as a length of time."""
    if duration is None:
        return None
    if not (spelt := session.fetch_row("duration", duration=duration)["duration"]):
        raise HashtagDBError(
            f"{name} must be a length of time such as 10min, 6h, 7d or 1mo, not {duration!r}."
        )
    return str(spelt)


def require_posters_in_graph(session: Session) -> None:
    if session.fetch_row("overlap")["share"] < MIN_OVERLAP:
        raise HashtagDBError(
            "Almost none of the users who posted are in the follow graph. Check that both inputs"
            " name users the same way, and not by handle in one and by id in the other."
        )


def _apply_filters(session: Session, options: AnalysisOptions) -> DatasetSummary:
    session.register_table("excluded_posts", _select_excluded_posts(session, options.where))
    session.set_parameters(names=list(options.exclude_users))
    contents = DatasetSummary(**session.fetch_row("contents"))
    if not contents.posts:
        raise HashtagDBError("There are no posts to rank. Load some with --posts.")
    if not contents.mentions:
        raise HashtagDBError(
            "No post has a hashtag. If the tags are in a column of their own, load the posts again"
            " with --tag-column."
        )
    return contents


def _select_excluded_posts(session: Session, where: str | None) -> pl.DataFrame:
    if where is None:
        return pl.DataFrame(schema={"post_key": pl.Int64})
    engine = session.engine
    # The user's own connection sees their temporary tables, but is busy during their query.
    connection = session.cursor if engine.is_in_query else engine.connection
    definitions.create_condition_definitions(session.cursor, engine.catalog, where)
    loads_query = "select load_id from _store.loads order by load_id"
    load_ids = session.execute(loads_query).fetchall()
    with definitions.use_shipped_definitions(connection, engine.catalog):
        if connection.execute(loads_query).fetchall() != load_ids:
            raise HashtagDBError(
                "Cannot apply where: the open transaction began before the latest load, and does"
                " not see its posts. Commit or roll back first."
            )
        return _select_failing_posts(connection, where)


def _select_failing_posts(connection: duckdb.DuckDBPyConnection, where: str) -> pl.DataFrame:
    posts = connection.sql(f"from {SHIPPED_CATALOG}.main.posts").set_alias("posts")
    try:
        fails = duckdb.SQLExpression(f"({where}\n) is not true")
        return pl.DataFrame(posts.filter(fails).select("post_key").to_arrow_table())
    except duckdb.Error as error:
        raise HashtagDBError(
            f"Cannot apply where {where!r}: {str(error).splitlines()[0]}\n"
            f"It is a SQL condition on posts, whose columns are {', '.join(posts.columns)}."
            " Load with --keep-columns to add others."
        ) from error


def _resolve_tags(session: Session, typed: tuple[str, ...]) -> list[str]:
    tags = hashtags.normalize_tags(pl.Series(typed, dtype=pl.String)).to_list()
    if unknown := session.fetch_row("near_tags", tags=tags):
        near = unknown["near_tags"]
        hint = f"Did you mean {' or '.join(near)}?" if near else "The view `tags` lists them all."
        raise HashtagDBError(f"Unknown tag {unknown['requested_tag']!r}: no post has it. {hint}")
    return tags


def _resolve_period(
    session: Session, options: AnalysisOptions, time_formatter: TimeFormatter
) -> Period:
    for name, instant in (("since", options.since), ("until", options.until)):
        if isinstance(instant, PeriodNumber) and not time_formatter.counts_periods:
            raise build_timestamp_error(get_period_number(instant), name)
    last = require_duration(session, "last", options.last)
    session.set_parameters(since=options.since, until=options.until, last=last)
    if not (row := session.fetch_row("period")):
        raise HashtagDBError(
            "where and exclude_users leave no post with a hashtag. Loosen the filter."
        )
    period = Period(**row)
    if not period.has_mentions:
        raise HashtagDBError(
            "The period is empty: no post from"
            f" {time_formatter.format_span(period.first_at, period.last_at)} has a"
            " hashtag. Widen since, until or last."
        )
    return period


def _build_notes(
    options: AnalysisOptions, contents: DatasetSummary, period: Period
) -> Iterator[str]:
    if period.strays:
        yield (
            f"Left out {period.strays:,} stray mention(s) dated far from the rest."
            " Set since and until to include them."
        )
    if period.earlier_mention_count:
        yield (
            f"{period.earlier_mention_count:,} mention(s) are in older posts that the collection"
            " reposts, quotes or answers. They count as history before the period."
        )
    if unmatched := len(options.exclude_users) - contents.matched_names:
        yield f"{unmatched:,} of the names in exclude_users match no user id or handle."
    with_data = min(period.last_at, period.data_last_at) - max(
        period.first_at, period.data_first_at
    )
    if with_data + timedelta(days=1) < (period.last_at - period.first_at) / 2:
        covered = contents.time_formatter.format_span(period.data_first_at, period.data_last_at)
        yield (
            f"The posts cover only {covered}. The continuous model ignores the rest of the period;"
            " other methods count it as silence, which lowers their figures."
        )
