"""Altair charts of a ranking, an explanation and a tag's influencers.

Each shows in a notebook, and `chart.save("name.png")` or `.svg` writes it. A chart holds only the
data that it draws.
"""

import math
from collections.abc import Mapping
from typing import Any

import polars as pl

from hashtagdb.analysis.clock import TimeFormatter
from hashtagdb.charts import style
from hashtagdb.charts.extra import alt
from hashtagdb.charts.maps import popularity, spread_map
from hashtagdb.charts.tree_layout import compute_heights, sample_tree
from hashtagdb.errors import HashtagDBError
from hashtagdb.spread import formatting
from hashtagdb.spread.explanation import Explanation

__all__ = ["cascade", "delays", "exposure", "influence", "popularity", "spread_map", "timeline"]

MAX_BARS = 150
MAX_NODES = 250
MAX_TREES = 3
CURVE_POINTS = 200
# Vega's own labels give a weekday and no month.
_DAY_OR_HOUR = (
    "utcFormat(datum.value, time(datum.value) % 86400000 ? '%H:%M'"
    " : utcFormat(datum.value, '%j') == '001' ? '%Y' : '%b %-d')"
)


def timeline(explained: Explanation) -> alt.LayerChart:
    """Adoptions over time: from followees, by other reposts, and external."""
    settings = explained.run.settings
    bars, each = explained.slice_active_timeline(MAX_BARS)
    unseen = int(explained.timeline["adoptions"].sum()) - int(bars["adoptions"].sum())
    time_formatter, start = TimeFormatter.from_settings(settings), pl.col("starts_at")
    end = pl.lit(settings["last_at"]).str.to_datetime(time_zone="UTC")
    bars = bars.with_columns(
        ends_at=pl.coalesce(start.shift(-1), start + start.diff().median(), end),
        when=pl.Series(map(time_formatter.format_timestamp, bars["starts_at"])),
    )
    x = alt.X("starts_at:T", title=None).scale(type="utc")
    x = x.axis(grid=False, tickCount=4, labelExpr=_DAY_OR_HOUR)
    if time_formatter.counts_periods:  # each bar is centred on its number
        first, after = (pl.col(name).dt.epoch("d") for name in ("starts_at", "ends_at"))
        bars = bars.with_columns(
            starts_at=first - 0.5, ends_at=pl.max_horizontal(after, first + 1) - 0.5
        )
        x = alt.X("starts_at:Q", title=None).scale(zero=False, nice=False)
        x = x.axis(grid=False, tickMinStep=1, format="d")
    labels = explained.label_origins() or {"outside": "no adoptions"}
    colours = [style.ORIGIN_COLOURS[name] for name in labels]
    stacked = pl.concat(
        bars.select(
            "starts_at",
            "ends_at",
            "when",
            origin=pl.lit(label),
            adoptions=pl.col(name).round(1),
            low=pl.sum_horizontal(0.0, *[*labels][:index]).round(1),
            high=pl.sum_horizontal([*labels][: index + 1]).round(1),
        )
        for index, (name, label) in enumerate(labels.items())
    )
    y = alt.Y("high:Q", title=None).axis(tickCount=4, tickMinStep=1, format=",~r")
    colour = alt.Color("origin:N").scale(domain=[*labels.values()], range=colours)
    chart = alt.Chart(stacked).mark_rect().encode(x=x, x2="ends_at", y=y, y2="low:Q", color=colour)
    width = (
        formatting.format_step(settings)
        if each == 1
        else f"{each:,} × {formatting.format_step(settings)}"
    )
    width += "" if time_formatter.counts_periods else ", in UTC"
    subtitle = [f"Per {width}" + (f"; {unseen:,} more came earlier or later" if unseen else "")]
    if "other_reposts" in labels:
        subtitle.append(formatting.REPOST_ORIGIN_NOTE)
    layers = [chart.encode(tooltip=["when:N", "origin:N", "adoptions:Q"])]
    return style.compose_chart(
        layers, "Adoptions over time", subtitle, height=227 - 13 * len(subtitle)
    )


def delays(explained: Explanation) -> alt.LayerChart:
    """The adoptions that a post causes, by the time since the post."""
    if explained.delays.is_empty():
        raise HashtagDBError(
            "There is no delay curve: it needs the continuous model, and a tag with a median_delay."
        )
    settings, cumulative = explained.run.settings, explained.delays["cumulative_share"]
    labels = [formatting.format_delay(each, settings) for each in explained.delays["to_seconds"]]
    bins = pl.DataFrame(
        {"up to": labels, "share": cumulative.diff().fill_null(cumulative[0]), "so far": cumulative}
    )
    shares = [alt.Tooltip(f"{name}:Q", format=".1%") for name in ("share", "so far")]
    bars = alt.Chart(bins).encode(
        x=alt.X("up to:O", sort=labels, title="Time since the post, up to").axis(
            labelAngle=0, labelOverlap="parity", labelSeparation=6
        ),
        y=alt.Y("share:Q", title=None).axis(format="%", tickCount=4),
        tooltip=["up to:O", *shares],
    )
    median = formatting.format_delay(explained.figures["median_delay"].total_seconds(), settings)
    subtitle = f"Share of caused adoptions; median {median}"
    return style.compose_chart(
        [bars.mark_bar(color=style.NETWORK)], "Response delay", subtitle, height=232
    )


def exposure(explained: Explanation) -> alt.LayerChart:
    """The probability of adopting by number of exposing followees, observed and fitted."""
    if explained.exposure.is_empty():
        raise HashtagDBError(
            "There is no exposure curve: it needs a follow graph that includes the followers who"
            " did not adopt, and a tag that was not mostly reposted off that graph."
        )
    labels = [
        formatting.format_followee_range(level)
        for level in explained.exposure.iter_rows(named=True)
    ]
    levels = explained.exposure.with_columns(followees=pl.Series(labels, dtype=pl.String))
    # The range of a level with a handful of trials would flatten all the others.
    ceiling = 1.3 * max([*levels["observed"], *levels["fitted"], *levels["by_timing"], 1e-9])
    base = alt.Chart(levels.with_columns(pl.col("observed_high").clip(upper_bound=ceiling))).encode(
        x=alt.X("followees:O", sort=labels, title="Followees who had posted it").axis(labelAngle=0)
    )
    names = {"observed": "observed", "fitted": "fitted", "by_timing": "if exposure did nothing"}
    colours = alt.Scale(domain=[*names.values()], range=[style.INK, style.NETWORK, style.TIMING])
    chances = [alt.Tooltip(f"{name}:Q", format=".3~p", title=names[name]) for name in names]
    y = alt.Y(title=None, type="quantitative").axis(format="~p", tickCount=4)

    def draw_series(name: str) -> alt.Chart:
        colour = alt.Color("series:N", scale=colours)
        named = base.transform_calculate(series=repr(names[name]))
        return named.encode(y=y.field(name), color=colour)

    layers = [
        base.mark_rule(color=style.OUTSIDE).encode(y=y.field("observed_low"), y2="observed_high:Q"),
        draw_series("fitted").mark_line(),
        draw_series("by_timing").mark_line(strokeDash=[4, 3]),
        draw_series("observed")
        .mark_circle(size=55, opacity=1)
        .encode(tooltip=["followees:O", "trials:Q", "adoptions:Q", *chances]),
    ]
    step = TimeFormatter.from_settings(explained.run.settings).format_duration(
        explained.exposure_step
    )
    subtitle = f"Per {step}, with its 95% range"
    return style.compose_chart(layers, "Chance of adopting, by exposure", subtitle)


def cascade(explained: Explanation) -> alt.LayerChart:
    """The largest cascades, as trees that grow from left to right."""
    if explained.tree.is_empty():
        raise HashtagDBError("No adoption is traced to another user, so there is no cascade.")
    largest = explained.tree.filter(pl.col("cascade") <= MAX_TREES)
    drawn = sample_tree(largest, MAX_NODES)
    heights = pl.Series(compute_heights(drawn), dtype=pl.Float64)
    nodes = drawn.select("node", "parent", "depth", y=heights)
    links = nodes.join(nodes, left_on="parent", right_on="node")[
        "depth", "y", "depth_right", "y_right"
    ]
    x = alt.X("depth:Q", title="Hand-overs from the first user").scale(nice=False, padding=8)
    x = x.axis(tickCount=min(max(nodes["depth"]), 8), format="d")
    y = alt.Y("y:Q", axis=None).scale(reverse=True, nice=False, padding=6)
    lines = alt.Chart(links).encode(x=x, y=y, x2="depth_right:Q", y2="y_right:Q")
    dots = alt.Chart(nodes.select("depth", "y")).encode(x=x, y=y)
    layers = [
        lines.mark_rule(color=style.NETWORK, opacity=0.4),
        dots.mark_circle(size=14 if len(nodes) > 80 else 30, color=style.NETWORK, opacity=1),
        dots.transform_filter("datum.depth == 0").mark_circle(size=70, color=style.INK, opacity=1),
    ]
    trees = drawn["cascade"].n_unique()
    title = "Largest cascade" if trees == 1 else f"{trees} largest cascades"
    subtitle = [f"{len(largest):,} users, each after their likeliest source"]
    if dropped_count := len(largest) - len(drawn):
        subtitle.append(f"Sampled at full depth; {dropped_count:,} are not drawn")
    return style.compose_chart(layers, title, subtitle, height=239 - 13 * len(subtitle))


def influence(influencers: pl.DataFrame, settings: Mapping[str, Any]) -> alt.LayerChart:
    """How much influence the top users hold, with α: from `influencers` and its run's settings."""
    held = influencers["influence"].clip(lower_bound=0).sort(descending=True).cum_sum()
    alpha, theta, users = settings.get("alpha"), settings["theta"], len(influencers)
    if not alpha:
        raise HashtagDBError("No user has any influence, so there is no distribution to draw.")
    # Densest among the top users, where the curve bends.
    counts = {math.ceil(users * (i / CURVE_POINTS) ** 2) for i in range(CURVE_POINTS + 1)}
    points = [(n / users, held[n - 1] / held[-1] if n else 0.0) for n in sorted(counts)]
    curve = alt.Chart(pl.DataFrame(points, ["users", "held"], orient="row"))
    held_at_alpha = held[max(round(alpha * users), 1) - 1] / held[-1]
    mark = alt.Chart(pl.DataFrame({"users": [alpha], "held": [held_at_alpha], "zero": [0]}))
    x = alt.X("users:Q", title="Users, the most influential first").axis(format="%", tickCount=5)
    y = alt.Y("held:Q", title=None).axis(format="%", tickCount=4)
    label = alt.value(f"α: {formatting.format_share(alpha)} of users hold {theta:.0%}+")
    side: dict[str, Any]
    side = {"align": "right", "dx": -8} if alpha > 0.55 else {"align": "left", "dx": 8}
    layers = [
        curve.mark_area(color=style.NETWORK, opacity=0.12).encode(x=x, y=y),
        curve.mark_line(color=style.NETWORK).encode(x=x, y=y),
        mark.mark_rule(color=style.INK, strokeDash=[3, 3]).encode(x=x, y=y, y2="zero:Q"),
        mark.mark_circle(size=55, color=style.INK, opacity=1).encode(x=x, y=y),
        mark.mark_text(dy=14, color=style.INK, fontSize=12, **side).encode(x=x, y=y, text=label),
    ]
    subtitle = f"Among {users:,} users, by the method {settings['method']}"
    return style.compose_chart(layers, "Share of all influence", subtitle, height=226)
