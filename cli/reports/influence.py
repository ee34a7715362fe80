"""The rankings of tags and users by influence."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import polars as pl
from rich.console import Group, RenderableType
from rich.text import Text

from hashtagdb import Run
from hashtagdb.analysis.clock import TimeFormatter
from hashtagdb.cli.invocation import Invocation, get_last_run, print_run
from hashtagdb.cli.reports.tables import build_table, render_legend, render_value
from hashtagdb.spread import formatting

_INFLUENCE = {
    "effective-te": "bits that a user's posts give about their readers', beyond chance",
    "te": "transfer entropy from a user to all the others, in bits",
    "followers": "a user's number of followers",
    "pagerank": "a user's PageRank in the tag's reposts and replies",
    "dynamic": "a user's number of posts with the tag",
    "diffusion": "responders per post of a user",
    "attributed": "adoptions traced to a user",
}
_CLEAR = "clear of chance, with at most 5% false discoveries"
_SPREAD = "its standard deviation across the trials"


def run_memes(invocation: Invocation) -> None:
    _write_scores(invocation, _render_memes)


def run_influencers(invocation: Invocation) -> None:
    _write_scores(invocation, _render_influencers)


def _write_scores(
    invocation: Invocation, render: Callable[[pl.DataFrame, dict[str, Any]], RenderableType]
) -> None:
    db, scores = invocation.run(top=invocation.top)
    run = get_last_run(db)
    print_run(db, _format_summary(run, scores))
    invocation.destination.write(scores, lambda rows: render(rows, run.settings))


def _format_summary(run: Run, rows: pl.DataFrame) -> Iterator[str]:
    settings = run.settings
    yield f"Period: {formatting.format_span(settings)}"
    sampling = f", {settings['trials']} trials of {100 * settings['sample']:g}% of the posts"
    yield (
        f"Method: {settings['method']}{sampling if settings['sample'] < 1 else ''}. Showing"
        f" {len(rows):,} of {settings['rows']:,} {'users' if 'tag' in settings else 'ranked tags'}."
    )


def _render_memes(rows: pl.DataFrame, settings: dict[str, Any]) -> RenderableType:
    windows = (
        each and TimeFormatter.from_settings(settings).format_duration(each)
        for each in rows["response_window"]
    )
    columns: dict[str, Iterable[str | None]] = {
        "#": _format_counts(rows["rank"]),
        "tag": rows["tag"],
        "score": _format_scores(rows["score"]),
        "±": _format_scores(rows["score_sd"]),
        "users": _format_counts(rows["users"]),
        "clear": _format_counts(rows["significant_users"]),
        "α": map(formatting.format_share, rows["alpha"]),
        "β": map(formatting.format_share, rows["beta"]),
        "window": windows,
    }
    meanings = {
        "score": f"the users' mean influence: {_INFLUENCE[settings['method']]}",
        "±": _SPREAD,
        "clear": f"the users who stand {_CLEAR}",
        "α": f"the smallest share of users that holds {settings['theta']:.0%} of the influence",
        "β": "the share of users with none",
        "window": "how soon after a post a response is counted",
    }
    return (
        _render_table(columns, meanings)
        if len(rows)
        else Text("No tag has enough users to be ranked.")
    )


def _render_influencers(rows: pl.DataFrame, settings: dict[str, Any]) -> RenderableType:
    columns: dict[str, Iterable[str | None]] = {
        "#": _format_counts(rows["rank"]),
        "user": rows["user_id"],
        "handle": rows["handle"],
        "influence": _format_scores(rows["influence"]),
        "descendants": _format_scores(rows["descendants"]),
        "±": _format_scores(rows["influence_sd"]),
        "clear": rows["significant"].replace_strict({True: "yes", False: "no"}, default=None),
        "posts": _format_counts(rows["posts"]),
        "followers": _format_counts(rows["followers"]),
    }
    meanings = {
        "influence": _INFLUENCE[settings["method"]],
        "descendants": "those adoptions, and all that are traced to them in turn",
        "±": _SPREAD,
    }
    if window := settings.get("response_window"):
        meanings["clear"] = (
            f"whether the user stands {_CLEAR}: {settings['significant_users']:,} do, by responses"
            f" within one window ({TimeFormatter.from_settings(settings).format_duration(window)})"
        )
    return _render_table(columns, meanings) if len(rows) else Text("No user has a score.")


def _render_table(
    columns: dict[str, Iterable[str | None]], meanings: dict[str, str]
) -> RenderableType:
    """Columns with nothing to say are left out, and so are their meanings."""
    cells = {name: list(map(render_value, column)) for name, column in columns.items()}
    shown = {name: column for name, column in cells.items() if any(column)}
    table = build_table([*shown], zip(*shown.values(), strict=True), text=["tag", "user", "handle"])
    return Group(
        table, Text(), render_legend({name: meanings[name] for name in shown if name in meanings})
    )


def _format_counts(column: pl.Series) -> list[str | None]:
    return [None if each is None else f"{each:,}" for each in column]


def _format_scores(column: pl.Series) -> list[str | None]:
    """With the same decimals, so that the points line up: enough for the largest's four digits."""
    known = column.drop_nulls()
    is_whole = (known == known.round()).all()
    decimals = 0 if is_whole else max(0, 3 - math.floor(math.log10(max(known.abs()))))
    return [None if each is None else f"{each:z,.{min(decimals, 8)}f}" for each in column]
