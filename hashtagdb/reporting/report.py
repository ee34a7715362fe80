"""The report: one HTML page that holds its styles, scripts and data."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

import hashtagdb
from hashtagdb import charts
from hashtagdb.analysis.runs import Run
from hashtagdb.charts import style
from hashtagdb.charts.extra import alt, jinja2, vl_convert
from hashtagdb.engine.output_files import parse_report_path, replace_atomically
from hashtagdb.spread import formatting
from hashtagdb.spread.explanation import Explanation
from hashtagdb.spread.table_columns import describe_columns, select_columns

_GRAPHS = {
    "follows": "the follows that were loaded",
    "interactions": "no follows; edges are inferred from reposts, replies and quotes",
    formatting.NO_GRAPH: "none",
}
_QUOTED = re.compile(r"'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"")
# It starts at a root, or ends as a file's name or a glob does.
_PATH = re.compile(r"^([/\\~]|[a-z]:[/\\])|\.\w+$|\*$", re.IGNORECASE)


@dataclass(frozen=True)
class Contents:
    """`listed` is the start of `ranking`, with each tag's `activity`."""

    run: Run
    ranking: pl.DataFrame
    listed: pl.DataFrame
    explanations: list[Explanation]
    influence: dict[str, tuple[Run, pl.DataFrame]]
    is_pseudonymized: bool


@dataclass(frozen=True)
class Report:
    """A page for a colleague.

    Attributes:
        html: The whole page.
        charts: Its Altair charts: `spread_map`, `popularity`, and for each explained tag such keys
            as `metoo/timeline`, `metoo/delays`, `metoo/exposure`, `metoo/cascade` and
            `metoo/influence`. One with nothing to show is left out.
    """

    html: str = field(repr=False)
    charts: dict[str, alt.LayerChart] = field(repr=False)

    def save(self, output: str | os.PathLike[str]) -> None:
        with replace_atomically(parse_report_path(output)) as temporary_path:
            temporary_path.write_text(self.html, encoding="utf-8")


def render_report(contents: Contents, title: str | None) -> Report:
    ranking, settings = contents.ranking, contents.run.settings
    drawn = {}
    if len(ranking.drop_nulls(["rho", "epsilon"])):
        drawn["spread_map"] = charts.spread_map(ranking)
    if ranking["rho"].count():
        drawn["popularity"] = charts.popularity(ranking)
    cards = [(each, _draw_tag_charts(each, contents)) for each in contents.explanations]
    columns = select_columns(contents.listed, settings)
    page = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page.filters |= {
        "legible": formatting.escape_control_characters,
        "outline": _build_sparkline_path,
        "spec": _build_spec,
    }
    html = page.get_template("report.html").render(
        title=title or "Which hashtags spread?",
        formatting=formatting,
        colours=style.COLOURS,
        run=contents.run,
        has_graph=settings["graph"] != formatting.NO_GRAPH,
        total=len(ranking),
        verdicts=dict(ranking.drop_nulls("rank")["verdict"].value_counts().iter_rows()),
        spread=ranking.filter(pl.col("verdict").is_in(formatting.SPREAD))["tag"].to_list(),
        listed=contents.listed.rows(named=True),
        columns=columns,
        legend=describe_columns([column.heading for column in columns], settings),
        maps=drawn.values(),
        cards=cards,
        anchors={each.tag: f"tag-{i}" for i, each in enumerate(contents.explanations, start=1)},
        settings=_format_settings(settings, contents.is_pseudonymized),
        version=hashtagdb.__version__,
        made_at=datetime.now(UTC),
        vega=vl_convert.javascript_bundle(),  # type: ignore[call-arg]
    )
    by_tag = {f"{each.tag}/{name}": chart for each, own in cards for name, chart in own.items()}
    return Report(html, drawn | by_tag)


def _draw_tag_charts(explained: Explanation, contents: Contents) -> dict[str, alt.LayerChart]:
    drawn = {"timeline": charts.timeline(explained)}
    if len(explained.delays):
        drawn["delays"] = charts.delays(explained)
    if len(explained.exposure) > 1:
        drawn["exposure"] = charts.exposure(explained)
    if len(explained.cascades):
        drawn["cascade"] = charts.cascade(explained)
    if explained.tag in contents.influence:
        run, users = contents.influence[explained.tag]
        drawn["influence"] = charts.influence(users, run.settings)
    return drawn


def _build_spec(chart: alt.LayerChart) -> dict[str, Any]:
    """With its data inline, whatever a notebook has set, and as wide as its place on the page."""
    with alt.data_transformers.enable("default", max_rows=None):
        spec = chart.to_dict(validate=False)
    return spec | {"width": "container", "autosize": {"type": "fit-x", "contains": "padding"}}


def _build_sparkline_path(posts: Sequence[int]) -> str:
    """The SVG path of a sparkline, in a box 1 wide for each value and 20 high."""
    highest = max(posts) or 1
    return "M0 20" + "".join(f"V{20 * (1 - each / highest):.0f}h1" for each in posts) + "V20z"


def _format_settings(settings: Mapping[str, Any], is_pseudonymized: bool) -> dict[str, str]:
    """The page is for others, so it names no directory and no excluded user."""
    shown = {
        "Period": formatting.format_period(settings),
        "Model": formatting.format_model(settings),
        "Graph": _GRAPHS[settings["graph"]],
        "Population": formatting.format_count(settings["population"], "user"),
        "Smallest tag": formatting.format_count(settings["min_users"], "user"),
        "Seed": str(settings["seed"]),
    }
    if settings["sample_rate"] < 1:
        shown["Posts collected"] = f"{formatting.format_percentage(settings['sample_rate'])}%"
    if settings["where"]:
        condition = _QUOTED.sub(_remove_directories, settings["where"])
        shown["Only posts where"] = (
            "hidden, as it may name users" if is_pseudonymized else condition
        )
    if settings["exclude_users"]:
        shown["Left out"] = formatting.format_count(len(settings["exclude_users"]), "listed user")
    if is_pseudonymized:
        shown["User names"] = "replaced with pseudonyms that hold only within this report"
    return shown


def _remove_directories(quoted: re.Match[str]) -> str:
    mark, text = quoted[0][0], quoted[0][1:-1]
    *directories, name = re.split(r"[/\\]", text)
    return f"{mark}…/{name}{mark}" if directories and _PATH.search(text) else quoted[0]
