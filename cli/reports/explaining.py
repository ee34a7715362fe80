"""An explanation, who passed a tag to whom, and the statistics of groups."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from hashtagdb import Explanation, Run
from hashtagdb.analysis.clock import TimeFormatter
from hashtagdb.cli.invocation import Invocation, get_last_run, print_run
from hashtagdb.cli.parameters import ExplanationTable
from hashtagdb.cli.reports.ranking import STYLES
from hashtagdb.cli.reports.tables import build_table, format_sparkline, render_legend, render_value
from hashtagdb.cli.terminal import print_message
from hashtagdb.spread import formatting
from hashtagdb.spread.formatting import format_percentage, format_user_name

TIMELINE_WIDTH = 52
BAR_WIDTH = 12
LISTED_CASCADES = 3
LISTED_TRANSMISSIONS = 20
_ENDS = ("source", "target")
_ORIGIN_STYLES = {"followees": "green", "other_reposts": "magenta", "outside": "blue"}
_INFERRED_BASES = {
    "repost_chain": "inferred: the target follows the source, who had posted the same original",
    "model": "inferred: the source had posted the tag, and the target may have seen it",
}


def run_explain(invocation: Invocation) -> None:
    db, explanation = invocation.run()
    print_run(db, _format_summary(explanation.run))
    destination = invocation.destination
    if part := invocation.values["part"]:
        destination.write(getattr(explanation, part))
    else:
        row = _convert_to_row(explanation, is_nested=destination.format in ("json", "parquet"))
        destination.write(row, lambda _: _render_explanation(explanation))


def run_transmissions(invocation: Invocation) -> None:
    destination, is_gephi = invocation.destination, invocation.options.gephi
    if is_gephi and not (invocation.values["format"] or invocation.values["output"]):
        destination = replace(destination, format="csv")
    db, rows = invocation.run()
    run = get_last_run(db)
    print_run(db, _format_summary(run))
    if rows.is_empty():
        print_message("Note: No adoption is traced to another user. `explain` says why.", "yellow")
    render = partial(_render_transmissions, settings=run.settings)
    destination.write(rows, None if is_gephi else render)


def run_groups(invocation: Invocation) -> None:
    db, rows = invocation.run()
    print_run(db, [f"Period: {formatting.format_span(get_last_run(db).settings)}"])
    invocation.destination.write(rows, _render_groups)


def run_report(invocation: Invocation) -> None:
    import hashtagdb.charts.extra  # noqa: F401 - without the extra, fail before a one-shot load

    db, _ = invocation.run()
    print_run(db, _format_summary(get_last_run(db)))
    output = invocation.options.output
    print_message(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).", "")


def _format_summary(run: Run) -> Iterator[str]:
    yield f"Period: {formatting.format_period(run.settings)}"
    if run.settings["graph"] != formatting.NO_GRAPH:
        yield f"Model: {formatting.format_model(run.settings)}"


def _convert_to_row(explanation: Explanation, is_nested: bool) -> pl.DataFrame:
    """Return one row. If `is_nested`, it holds every table but `tree`, which names every user."""
    if not is_nested:
        return explanation.summary.with_columns(evidence=pl.lit(" ".join(explanation.evidence)))
    names = (each.value for each in ExplanationTable if each != ExplanationTable.TREE)
    return explanation.summary.with_columns(
        pl.Series("evidence", [explanation.evidence]),
        *(getattr(explanation, name).to_struct(name).implode() for name in names),
    )


def _render_explanation(explained: Explanation) -> RenderableType:
    verdict = explained.verdict
    heading = Text.assemble(
        (f"#{render_value(explained.tag)}", "bold"),
        "  ",
        (formatting.format_headline(verdict), STYLES[verdict] if verdict else ""),
    )
    reasons = Table.grid(padding=(0, 1))
    for sentence in explained.evidence:
        reasons.add_row("•", Text(sentence))
    size = Text(formatting.format_tag_size(explained.figures, explained.run.settings), "dim")
    parts: list[RenderableType] = [heading, size, Text(), reasons]
    for title, body in _list_sections(explained):
        parts += [Text(), Text(title, "bold"), body]
    return Group(*parts)


def _list_sections(explained: Explanation) -> Iterator[tuple[str, RenderableType]]:
    settings = explained.run.settings
    if explained.timeline["adoptions"].sum():
        yield "Adoptions over time", _render_timeline(explained)
    if len(explained.delays):
        yield "Adoptions caused by a post, by the time since it", _render_delays(explained)
    if len(explained.exposure) > 1:
        step = TimeFormatter.from_settings(settings).format_duration(explained.exposure_step)
        title = f"Chance of adopting per {step}, by followees who had posted it"
        yield title, _render_exposure(explained.exposure)
    has_spreaders = not explained.spreaders.is_empty()
    if len(explained.first_users):
        yield "First users", _render_users(explained.first_users, has_spreaders, settings)
    possible = "Possible" if explained.verdict == "unclear" else ""
    if has_spreaders:
        yield (
            f"{possible or 'Main'} spreaders, by the new users they probably passed it to",
            _render_users(explained.spreaders, has_spreaders, settings),
        )
    if len(explained.originals):
        yield (
            "Most reposted posts, counting reposts of reposts",
            _render_originals(explained.originals, settings),
        )
    if count := len(explained.cascades):
        yield (
            f"{possible or 'Largest'} cascades, of {count:,}",
            _render_cascades(explained.cascades),
        )


def _render_timeline(explained: Explanation) -> RenderableType:
    """All lines have one scale."""
    columns, _ = explained.slice_active_timeline(TIMELINE_WIDTH)
    stretch = TIMELINE_WIDTH // len(columns)
    labels = explained.label_origins()
    highest = max(columns.select(*labels).max().row(0))
    grid = Table.grid(padding=(0, 2))
    grid.add_column()
    grid.add_column(justify="right")
    grid.add_column(no_wrap=True)
    for name, label in labels.items():
        line = "".join(
            block * stretch for block in format_sparkline(columns[name].to_list(), highest)
        )
        grid.add_row(
            label, f"{explained.timeline[name].sum():,.0f}", Text(line, _ORIGIN_STYLES[name])
        )
    first, last = map(
        TimeFormatter.from_settings(explained.run.settings).format_timestamp,
        columns["starts_at"][[0, -1]],
    )
    axis = (
        first + f"  {last}".rjust(stretch * len(columns) - len(first))
        if len(columns) > 1
        else first
    )
    grid.add_row("", "", Text(axis, "dim"))
    if "other_reposts" not in labels:
        return grid
    return Group(grid, Text(formatting.REPOST_ORIGIN_NOTE, "dim"))


def _render_delays(explained: Explanation) -> RenderableType:
    """One line per lag bin, up to the one that completes 99% of the adoptions."""
    cumulative = explained.delays["cumulative_share"]
    delays = explained.delays.with_columns(share=cumulative.diff().fill_null(cumulative[0]))
    highest = max(delays["share"])
    rows: Iterator[list[str | Text]] = (
        [
            formatting.format_delay(row["to_seconds"], explained.run.settings),
            formatting.format_share(row["share"]),
            formatting.format_share(row["cumulative_share"]),
            Text("▇" * round(2 * BAR_WIDTH * row["share"] / highest), "green"),
        ]
        for row in delays.head(int((cumulative < 0.99).sum()) + 1).iter_rows(named=True)
    )
    return build_table(["up to", "share", "so far", ""], rows, [""])


def _render_exposure(levels: pl.DataFrame) -> RenderableType:
    """A bar's shaded part is what timing explains."""
    highest = max(levels["observed"]) or 1

    def render_bar(level: dict[str, Any]) -> Text:
        whole, usual = (round(BAR_WIDTH * level[x] / highest) for x in ("observed", "by_timing"))
        return Text.assemble(("░" * min(usual, whole), "blue"), ("▇" * (whole - usual), "green"))

    rows: Iterator[list[str | Text]] = (
        [
            formatting.format_followee_range(level),
            f"{level['trials']:,}",
            f"{level['adoptions']:,}",
            *(format_percentage(level[name]) for name in ("by_timing", "fitted", "observed")),
            render_bar(level),
        ]
        for level in levels.iter_rows(named=True)
    )
    headings = ["followees", "user-steps", "adopted", "timing %", "fitted %", "observed %", ""]
    meanings = {
        "timing ░": "the chance that anyone adopted in the same steps, exposed or not",
        "fitted": "by a discrete model, with one rate for all posts",
    }
    return Group(build_table(headings, rows, [""]), render_legend(meanings))


def _render_users(
    users: pl.DataFrame, has_spreaders: bool, settings: dict[str, Any]
) -> RenderableType:
    rows = users.rows(named=True)
    columns = {
        "user": [format_user_name(user) for user in rows],
        "first post": [formatting.format_first_post(user, settings) for user in rows],
    }
    if users["followers"].count():
        columns["followers"] = [formatting.format_followers(user) for user in rows]
    if has_spreaders:
        columns["passed it to"] = [f"{user['traced']:,.1f}" for user in rows]
    return build_table([*columns], zip(*columns.values(), strict=True), ["user"])


def _render_originals(originals: pl.DataFrame, settings: dict[str, Any]) -> RenderableType:
    """One row per post, with its text under its author, time and id."""

    def render_post(post: dict[str, Any]) -> Text:
        details = f"{formatting.format_post_time(post, settings)}  id {post['post_id']}"
        heading = Text.assemble(
            formatting.escape_control_characters(format_user_name(post)),
            "  ",
            (formatting.escape_control_characters(details), "dim"),
        )
        return heading.append(
            f"\n{formatting.format_post_text(post['text'])}" if post["text"] else ""
        )

    rows: Iterator[list[str | Text]] = (
        [f"{post['reposts']:,}", render_post(post)] for post in originals.iter_rows(named=True)
    )
    return build_table(["reposts", "post"], rows, ["post"])


def _render_cascades(cascades: pl.DataFrame) -> RenderableType:
    rows = (
        [
            format_user_name(row),
            f"{row['users']:,}",
            f"{row['depth']:,}",
            f"{row['structural_virality']:.1f}",
        ]
        for row in cascades.head(LISTED_CASCADES).iter_rows(named=True)
    )
    return build_table(
        ["started by", "users", "depth", "structural virality"], rows, ["started by"]
    )


def _render_transmissions(rows: pl.DataFrame, settings: dict[str, Any]) -> RenderableType:
    lines = (
        [
            TimeFormatter.from_settings(settings).format_timestamp(row["adopted_at"]),
            *(
                format_user_name({"user_id": row[end], "handle": row[f"{end}_handle"]})
                for end in _ENDS
            ),
            f"{row['probability']:.3f}",
            row["basis"],
        ]
        for row in rows.head(LISTED_TRANSMISSIONS).iter_rows(named=True)
    )
    table = build_table(["adopted at", *_ENDS, "probability", "basis"], lines, [*_ENDS, "basis"])
    bases = rows["basis"].head(LISTED_TRANSMISSIONS)
    meanings = {basis: text for basis, text in _INFERRED_BASES.items() if basis in bases}
    parts = [table, render_legend(meanings)] if meanings else [table]
    if len(rows) <= LISTED_TRANSMISSIONS:
        return Group(*parts)
    rest = (
        f"Not shown: {len(rows) - LISTED_TRANSMISSIONS:,} more rows. --format csv gives them all."
    )
    return Group(*parts, Text(rest, "dim"))


def _render_groups(rows: pl.DataFrame) -> RenderableType:
    formats = {
        "tags": (
            "tags",
            ",",
            "P1: the group's tags that were posted; the rest are means over them",
        ),
        "rating": ("rating", ".3g", "P2: your own rating"),
        "users": ("users", ",.1f", "P3: users who posted a tag"),
        "posts": ("posts", ",.1f", "P4: posts with it"),
        "posts_per_user": ("per user", ".2f", "P5: posts per user"),
        "edges": ("edges", ",.1f", "P6: follows among its users"),
        "clustering": ("clustering", ".3f", "P7: how often two of a user's ties are tied too"),
    }
    shown = {name: each for name, each in formats.items() if rows[name].count()}
    lines = (
        [row["group"]]
        + [
            "" if row[name] is None else format(row[name], spec)
            for name, (_, spec, _) in shown.items()
        ]
        for row in rows.iter_rows(named=True)
    )
    meanings = {heading: meaning for heading, _, meaning in shown.values()}
    return Group(
        build_table(["group", *meanings], lines, ["group"]), Text(), render_legend(meanings)
    )
