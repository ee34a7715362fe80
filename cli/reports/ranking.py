"""The ranking by spread rate."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import polars as pl
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from hashtagdb import Database, HashtagDBError, Run
from hashtagdb.analysis.definition import list_analyses
from hashtagdb.cli.invocation import (
    Invocation,
    ResourceLimits,
    create_database,
    get_last_run,
    print_run,
)
from hashtagdb.cli.output import Destination
from hashtagdb.cli.reports.tables import build_table, format_sparkline, render_legend, render_value
from hashtagdb.cli.terminal import bar, print_message
from hashtagdb.spread import formatting
from hashtagdb.spread.explain import ActivityOptions
from hashtagdb.spread.table_columns import TableColumn, describe_columns, select_columns

SLICES = 8
MAX_TAG_WIDTH = 24
OPTIONAL_COLUMNS = ("95% range", "activity", "R")  # in order of priority
STYLES = {
    "viral": "bold green",
    "broadcast": "bold cyan",
    "community": "yellow",
    "external": "",
    "unclear": "dim",
}


def run_rank(invocation: Invocation) -> None:
    with invocation.open_input_database() as db:
        _write_ranking(invocation, db)


def run_demo(
    database: Path | None, seed: int, destination: Destination, limits: ResourceLimits
) -> None:
    if database is not None and database.exists():
        raise HashtagDBError(f"{database} exists, and simulated posts go only in a new file.")
    with create_database(database, limits) as db:
        with bar:
            db.simulate("demo", seed=seed)
        print_message("These posts are simulated. Most tags are named after what happened to them.")
        rank = list_analyses(Database)["rank"]
        _write_ranking(Invocation(rank, rank.options_type(), database, destination, limits), db)


def _write_ranking(invocation: Invocation, db: Database) -> None:
    ranking = invocation.run_on(db, top=invocation.top)
    run = get_last_run(db)
    print_run(db, _format_summary(run, ranking))

    def render_table(rows: pl.DataFrame) -> RenderableType:
        options = ActivityOptions.from_shared(invocation.options, tags=rows["tag"], slices=SLICES)
        activity = list_analyses(Database)["activity"].run(db, options)
        return RankingTable(rows, run.settings, activity)

    invocation.destination.write(ranking, render_table)


def _format_summary(run: Run, rows: pl.DataFrame) -> Iterator[str]:
    ranked_count, unranked_count = rows["rank"].count(), rows["rank"].null_count()
    unranked = f", and {unranked_count:,} too small to rank" if unranked_count else ""
    yield f"Period: {formatting.format_period(run.settings)}"
    yield (
        f"Model: {formatting.format_model(run.settings)}."
        f" Showing {ranked_count:,} of {run.settings['rows']:,} ranked tags{unranked}."
    )


@dataclass(frozen=True)
class RankingTable:
    """The columns that answer the question and fit the width. The other formats have them all."""

    rows: pl.DataFrame
    settings: dict[str, Any]
    activity: pl.DataFrame

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.rows.is_empty():
            yield Text("No tags to show.")
            return
        posts = dict(self.activity.group_by("tag").agg("posts").iter_rows())
        columns = select_columns(self.rows, self.settings)
        if not self.settings["paper"]:
            columns = [column for column in columns if column.name not in ("epsilon", "posts")]
        lines = [
            _format_row(row, columns)
            | {"activity": Text(format_sparkline(posts[row["tag"]]), "blue")}
            for row in self.rows.iter_rows(named=True)
        ]
        headings = [
            *(["#"] if self.rows["rank"].count() else []),
            "tag",
            *(["verdict"] if self.rows["verdict"].count() else []),
            *(column.heading for column in columns),
            "activity",
        ]
        headings = _fit_columns(headings, lines, options.max_width)
        table = build_table(
            headings, map(itemgetter(*headings), lines), ["tag", "verdict", "activity"]
        )
        for column in table.columns:
            column.no_wrap = column.header != "tag"

        meanings = describe_columns(headings, self.settings)
        if "activity" in headings:
            meanings["activity"] = "its posts from the start of the period to the end"
        verdicts = self.rows["verdict"]
        meanings |= {name: text for name, text in formatting.VERDICTS.items() if name in verdicts}
        yield Group(table, Text(), render_legend(meanings))


def _fit_columns(headings: list[str], lines: list[dict[str, Text]], max_width: int) -> list[str]:
    """Keep each optional column that fits without folding a tag of up to MAX_TAG_WIDTH."""
    widths = {
        heading: max([len(heading), *(line[heading].cell_len for line in lines)])
        for heading in headings
    }
    widths["tag"] = min(widths["tag"], MAX_TAG_WIDTH)
    optional_widths = {name: widths.pop(name) for name in OPTIONAL_COLUMNS if name in widths}
    for heading, width in optional_widths.items():
        if sum(widths.values()) + 2 * len(widths) + width <= max_width:
            widths[heading] = width
    return [heading for heading in headings if heading in widths]


def render_verdict(name: str | None) -> Text:
    return Text(name, STYLES[name]) if name else Text()


def _format_row(row: dict[str, Any], columns: list[TableColumn]) -> dict[str, Text]:
    """The cells by heading. The estimates of a tag that is not shown to spread are dim."""
    estimate_style = "" if row["verdict"] in (*formatting.SPREAD, None) else "dim"
    cells = {
        "#": render_value(row["rank"]),
        "tag": render_value(row["tag"]),
        "verdict": render_verdict(row["verdict"]),
    }
    for column in columns:
        is_counted = column.name in ("repost_share", "users", "posts")
        cells[column.heading] = Text(column.format_row(row), "" if is_counted else estimate_style)
    return cells
