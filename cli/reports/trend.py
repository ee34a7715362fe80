"""What rose, fell and is new in the latest of the rolling periods."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import polars as pl
from rich.console import Group, RenderableType
from rich.text import Text

from hashtagdb import Run
from hashtagdb.analysis.clock import TimeFormatter
from hashtagdb.cli.invocation import Invocation, get_last_run, print_run
from hashtagdb.cli.reports.ranking import render_verdict
from hashtagdb.cli.reports.tables import build_table, format_sparkline, render_legend, render_value
from hashtagdb.spread import formatting
from hashtagdb.spread.formatting import format_percentage

HISTORY = 10


def run_trend(invocation: Invocation) -> None:
    options, destination = invocation.options, invocation.destination
    # A table shows the whole history of its tags, so it applies `top` itself.
    db, changes = invocation.run(top=None if destination.format == "table" else options.top)
    run = get_last_run(db)
    print_run(db, _format_summary(run))
    destination.write(
        changes, lambda rows: _render_table(rows, run.settings, invocation.top, bool(options.tags))
    )


def _format_summary(run: Run) -> Iterator[str]:
    settings = run.settings
    period, every = (
        TimeFormatter.from_settings(settings).format_duration(settings[name])
        for name in ("period", "every")
    )
    yield (
        f"{len(settings['period_ends']):,} rankings, each of the last {period}, one every {every}."
    )
    yield f"Latest: {formatting.format_period(settings)}"
    yield f"Model: {formatting.format_model(settings)}"


def _render_table(
    rows: pl.DataFrame, settings: dict[str, Any], top: int | None, is_chosen: bool
) -> RenderableType:
    """The tags that spread and are or were in the `top`; or every tag that `is_chosen` by name."""
    ends = list(map(datetime.fromisoformat, settings["period_ends"][-HISTORY:]))
    latest = rows.filter(pl.col("period_end") == ends[-1])
    if not is_chosen:
        latest = latest.drop_nulls("change")
    if latest.is_empty():
        if is_chosen:
            return Text("None of these tags has enough users to be ranked in the latest period.")
        return Text("No tag spread in the latest period or the one before.")
    counts = dict(latest["change"].value_counts().iter_rows())
    tally = ", ".join(f"{counts.get(each, 0):,} {each}" for each in ("new", "rose", "fell", "gone"))
    if top is not None:
        latest = latest.filter(pl.min_horizontal("rank", "previous_rank") <= top)

    spread = rows.filter(pl.col("verdict").is_in(formatting.SPREAD).fill_null(True))
    rho = {(tag, end): rate for tag, end, rate in spread["tag", "period_end", "rho"].iter_rows()}
    lines = (
        [
            render_value(row["rank"]),
            _render_change(row),
            row["tag"],
            render_verdict(row["verdict"]),
            format_percentage(row["rho"]),
            Text(format_percentage(row["previous_rho"]), "dim"),
            "" if row["users"] is None else f"{row['users']:,}",
            Text(format_sparkline([rho.get((row["tag"], end)) or 0 for end in ends]), "blue"),
        ]
        for row in latest.iter_rows(named=True)
    )
    headings = ["#", "change", "tag", "verdict", "ρ %", "before", "users", "history"]
    table = build_table(headings, lines, text=["change", "tag", "verdict", "history"])
    for column in table.columns:
        column.no_wrap = column.header != "tag"
    meanings = {
        "change": "places gained or lost; new: began to spread; gone: no longer does",
        "ρ": formatting.describe_terms(settings)["ρ"],
        "before": "ρ in the period before",
        "history": f"ρ in the last {len(ends)} periods; blank where it did not spread",
    }
    return Group(
        Text(f"Since the period before: {tally}"), Text(), table, Text(), render_legend(meanings)
    )


def _render_change(row: dict[str, Any]) -> Text:
    match row["change"]:
        case "rose":
            return Text(f"▲ {row['previous_rank'] - row['rank']:,}", "green")
        case "fell":
            return Text(f"▼ {row['rank'] - row['previous_rank']:,}", "red")
        case "new":
            return Text("new", "bold green")
    return Text(row["change"] or "", "dim")
