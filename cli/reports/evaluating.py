"""A simulation's truth, the baselines, and how the methods fared."""

import shlex
from collections.abc import Iterator

import polars as pl
from rich.bar import Bar
from rich.console import Group, RenderableType
from rich.text import Text

from hashtagdb import Run
from hashtagdb.cli.invocation import Invocation, create_database, get_last_run, print_run
from hashtagdb.cli.reports.tables import build_table, render_legend
from hashtagdb.cli.terminal import print_message
from hashtagdb.evaluation.options import PAPER
from hashtagdb.spread import formatting
from hashtagdb.spread.formatting import format_percentage

_BAR_WIDTH = 16
_KINDS = {
    "spreading": "passed on to each follower with chance ρ",
    "broadcast": "passed from one or a few accounts to their followers",
    "news": "a burst that reaches everyone alike",
    "news_with_hub": "news that the largest account posts early, with no effect",
    "news_then_follow": "news whose users follow each other just after posting",
    "live_event": "communities that react within minutes to the same incidents",
    "habit": "posted by communities on one weekday, or at their local hour",
    "local_bursts": "bursts of minutes that reach each community at its own time",
    "heavy_posters": "posted again and again by busy accounts",
    "niche": "used within one community, but not passed on",
    "noise": "random users at random times",
}


def run_simulate(invocation: Invocation) -> None:
    with create_database(invocation.database, invocation.limits) as db:
        invocation.destination.require_not_source(db)
        truth = invocation.run_on(db)
    print_message(
        f"Simulated {truth['posts'].sum():,} posts. The truth is in the table simulated_truth."
    )
    if "added_follows" in truth and (follow_count := truth["added_follows"].sum()):
        print_message(
            f"The news_then_follow tags added {follow_count:,} dated follows to this database."
        )
    print_message(f"Next: hashtagdb evaluate {shlex.quote(str(invocation.database))}")
    invocation.destination.write(truth, _render_truth)


def run_baselines(invocation: Invocation) -> None:
    db, rows = invocation.run(top=invocation.top)
    print_run(db, _format_summary(get_last_run(db), len(rows)), is_storable=False)
    invocation.destination.write(rows, _render_baselines)


def run_evaluate(invocation: Invocation) -> None:
    db, rows = invocation.run()
    print_run(db, _format_summary(get_last_run(db), len(rows)), is_storable=False)
    invocation.destination.write(rows, _render_held_out if "model" in rows else _render_methods)


def _format_summary(run: Run, shown: int) -> Iterator[str]:
    settings = run.settings
    yield f"Period: {formatting.format_period(settings)}"
    if "truth_tags" in settings:
        order = ", ordered by their outside rate" if settings["rate"] == "epsilon" else ""
        yield f"Each method is judged against a truth of {settings['truth_tags']:,} tags{order}."
    elif "rows" in settings:
        yield f"Showing {shown:,} of {settings['rows']:,} tags, the most used first."
    else:
        yield "No truth is used: each model is judged on data that it was not fitted to."


def _render_truth(rows: pl.DataFrame) -> RenderableType:
    """One line per kind of tag. The other formats have every tag."""
    lines = (
        [
            str(kind),
            f"{len(tags):,}",
            "–".join(dict.fromkeys(map(format_percentage, tags["rho"].sort()[[0, -1]]))),
            "–".join(map("{:,}".format, tags["users"].sort()[[0, -1]])),
            f"{tags['posts'].sum():,}",
        ]
        for (kind,), tags in rows.group_by("kind", maintain_order=True)
    )
    table = build_table(["kind", "tags", "ρ %", "users per tag", "posts"], lines, text=["kind"])
    return Group(table, Text(), render_legend({kind: _KINDS[kind] for kind in rows["kind"]}))


def _render_baselines(rows: pl.DataFrame) -> RenderableType:
    lines = (
        [
            tag,
            f"{count:,}",
            f"{mastodon:,.0f}",
            _format_score(cm),
            format_percentage(nv),
            format_percentage(nv_epsilon),
        ]
        for tag, count, mastodon, cm, nv, nv_epsilon in rows.iter_rows()
    )
    meanings = {
        "count": "distinct users",
        "mastodon": "the sharpest rise in users from one day to the next",
        "CM": "early growth per step, with the graph ignored",
        "NV": "naive rates of taking it from a followee (ρ) and from outside (ε)",
    }
    table = build_table(["tag", "count", "mastodon", "CM", "NV ρ %", "NV ε %"], lines, text=["tag"])
    return Group(table, Text(), render_legend(meanings))


def _render_methods(rows: pl.DataFrame) -> RenderableType:
    """A table for each k."""
    tables: list[RenderableType] = []
    for (k,), at_depth in rows.group_by("k", maintain_order=True):
        headings = ["method", f"nDCG@{k}", "", "precision", "Kendall", "edit", "tags"]
        table = build_table(headings, [], ["method"])
        for row in at_depth.iter_rows(named=True):
            ndcg, others = row["ndcg"], ("precision", "kendall_tau", "edit_similarity")
            figures = (_format_score(row[name]) for name in others)
            table.add_row(
                row["method"], _format_score(ndcg), _render_bar(ndcg), *figures, f"{row['tags']:,}"
            )
        tables += [table, Text()]
    meanings = {
        "nDCG@k": "how much of the best possible relevance its top k hold; 1 is all",
        "precision": "the share of its top k that belong there",
        "Kendall": "the share of all pairs of tags that it puts in the right order",
        "edit": "1 − the edits that would mend its order, per tag",
        "tags": "how many it could score; the rest count as last",
    }
    if rows["method"].str.starts_with(PAPER).any():
        meanings[f"{PAPER}…"] = "the model as published, as with rank --paper"
    return Group(*tables, render_legend(meanings))


def _render_held_out(rows: pl.DataFrame) -> RenderableType:
    table = build_table(["model", "step", "lookback", "bits", "", "better"], [], ["model"])
    best = max(*rows["bits_per_adoption"], 1e-9)
    for row in rows.iter_rows(named=True):
        bits = row["bits_per_adoption"]
        setting = row["model"], row["step"] or "", str(row["lookback"] or "")
        better = f"{row['tags_better']:,} of {row['tags']:,}"
        table.add_row(*setting, _format_score(bits), _render_bar(bits / best), better)
    meanings = {
        "bits": "log-likelihood gained per adoption over outside media; more is better",
        "better": "tags whose held-out posts it makes over 20 times likelier",
    }
    return Group(table, Text(), render_legend(meanings))


def _format_score(value: float | None) -> str:
    return "" if value is None else f"{value:,.3f}"


def _render_bar(share: float) -> Bar:
    return Bar(1, 0, share, width=_BAR_WIDTH, color="green")
