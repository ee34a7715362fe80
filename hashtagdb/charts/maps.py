"""Charts with a point for each tag of a ranking."""

from dataclasses import dataclass
from typing import Any, Self

import polars as pl
from rich.cells import cell_len

from hashtagdb.charts import style
from hashtagdb.charts.extra import alt
from hashtagdb.spread import formatting

MAX_POINTS = 1000
LABELS = 10
DECADES = 4
LABEL_CHARACTERS = 18
# The room that text takes, as shares of the plot.
CHARACTER_WIDTH, LINE_HEIGHT = 0.025, 0.028


@dataclass(frozen=True)
class _LogAxis:
    """From 10^low to 10^high. Zero, and anything too small to show, lies on a line at the end."""

    low: float
    high: float
    holds_zero: bool

    @classmethod
    def from_values(cls, values: pl.Series, decades: int = 12) -> Self:
        logs = values.filter(values > 0).log10().to_list() or [-2]
        high = max(logs) + 0.2
        low = max(min(logs) - 0.3, high - decades)
        holds_zero = bool((values < 10**low).any())
        return cls(low - 0.5 * holds_zero, high, holds_zero)

    def clip_column(self, column: str) -> pl.Expr:
        return pl.col(column).cast(pl.Float64).clip(10**self.low, 10**self.high)

    def scale_column(self, column: str) -> pl.Expr:
        """From 0 at one end of the axis to 1 at the other."""
        return (pl.col(column).log10() - self.low) / (self.high - self.low)

    def build_encoding(self, title: str, format: str) -> dict[str, Any]:
        lowest, highest = 10**self.low, 10**self.high
        multiples = (1, 3) if self.high - self.low < 3.5 else (1,)
        marks = (m * 10.0**power for power in range(-15, 10) for m in multiples)
        lines = [each for each in marks if lowest * (2 if self.holds_zero else 1) < each < highest]
        return {
            "scale": alt.Scale(type="log", domain=[lowest, highest], nice=False, padding=8),
            "axis": alt.Axis(
                title=title,
                values=[*[lowest] * self.holds_zero, *lines],
                labelOverlap="greedy",
                labelExpr=f"datum.value <= {lowest} ? '≈0' : format(datum.value, '{format}')",
            ),
        }


def spread_map(ranking: pl.DataFrame) -> alt.LayerChart:
    """ρ with its interval against ε, by verdict, from the result of `rank`."""
    layers = _build_layers(
        ranking, "epsilon", "ε: chance of taking it from outside, per step", "~p"
    )
    return style.compose_chart(
        layers,
        "Passed on, or picked up outside?",
        _format_subtitle(ranking, "Lines: 95% range"),
        height=360,
    )


def popularity(ranking: pl.DataFrame) -> alt.LayerChart:
    """ρ against the number of users, from the result of `rank`."""
    layers = _build_layers(ranking, "users", "Users who posted it", "~s", has_ranges=False)
    return style.compose_chart(
        layers,
        "Popularity against spread",
        _format_subtitle(ranking, "Each point is a tag"),
        height=360,
    )


def _format_subtitle(ranking: pl.DataFrame, start: str) -> str:
    fitted = ranking["rho"].count()
    start = start if ranking["rho_low"].count() else "Each point is a tag"
    return f"{start}. The fastest and largest of {fitted:,}" if fitted > MAX_POINTS else start


def _build_layers(
    ranking: pl.DataFrame, column: str, title: str, format: str, has_ranges: bool = True
) -> list[Any]:
    tags = ranking.drop_nulls(["rho", column])
    if len(tags) > MAX_POINTS:
        is_large = pl.col("users").rank("ordinal", descending=True) <= MAX_POINTS // 2
        tags = tags.filter(is_large | (pl.int_range(pl.len()) < MAX_POINTS // 2))
    across, up = _LogAxis.from_values(tags[column]), _LogAxis.from_values(tags["rho"], DECADES)
    rows = tags.rows(named=True)
    points = tags.select(
        "users",
        tag=pl.Series(
            [f"#{formatting.escape_control_characters(tag)}" for tag in tags["tag"]],
            dtype=pl.String,
        ),
        verdict=pl.col("verdict").fill_null("no verdict"),
        x=across.clip_column(column),
        y=up.clip_column("rho"),
        low=up.clip_column("rho_low"),
        high=up.clip_column("rho_high"),
        rate=pl.Series(
            [f"{formatting.format_percentage(row['rho'])}%" for row in rows], dtype=pl.String
        ),
    )
    verdicts = [each for each in (*formatting.VERDICTS, "no verdict") if each in points["verdict"]]
    colours = [style.COLOURS.get(each, style.INK) for each in verdicts]
    shapes = [style.SHAPES.get(each, "circle") for each in verdicts]
    colour = alt.Color("verdict:N", scale=alt.Scale(domain=verdicts, range=colours))
    x = alt.X("x:Q", **across.build_encoding(title, format))
    rate_axis = up.build_encoding("ρ: chance of passing it on", "~p")
    y = alt.Y("y:Q", **rate_axis)

    base = alt.Chart(points.reverse())  # so that the top of the ranking is drawn last
    is_crowded = len(points) > 60
    size = 40 if is_crowded else 90
    dots = base.mark_point(filled=True, size=size, opacity=0.85).encode(
        x=x,
        y=y,
        color=colour,
        shape=alt.Shape("verdict:N", scale=alt.Scale(domain=verdicts, range=shapes)),
        tooltip=[
            "tag:N",
            "verdict:N",
            alt.Tooltip("rate:N", title="ρ"),
            alt.Tooltip("users:Q", format=","),
        ],
    )
    ranges = base.mark_rule(opacity=0.25 if is_crowded else 0.5).encode(
        x=x, y=alt.Y("low:Q", **rate_axis), y2="high:Q", color=colour
    )
    labelled = alt.Chart(_select_labels(points, across, up)).encode(x=x, y=y)
    names = labelled.encode(text="tag:N").mark_text(
        color=style.INK,
        align=alt.expr("datum.side < 0 ? 'right' : 'left'"),
        dx=alt.expr("9 * datum.side"),
        limit=LABEL_CHARACTERS * 7,
    )
    rings = labelled.mark_point(size=size + 50, color=style.INK, strokeWidth=1)
    is_ranged = has_ranges and points["low"].count()
    return [*([ranges] if is_ranged else []), *([rings] if is_crowded else []), dots, names]


def _select_labels(points: pl.DataFrame, across: _LogAxis, up: _LogAxis) -> pl.DataFrame:
    """The fastest and the largest tags that have room for a name, and on which `side`."""
    spots = points.with_columns(a=across.scale_column("x"), b=up.scale_column("y"))
    taken = [(a, a, b) for a, b in spots["a", "b"].iter_rows()]
    chosen = pl.concat([spots.head(LABELS), spots.top_k(LABELS, by=["users", "tag"])])
    labels = []
    for spot in chosen.unique("tag", keep="first", maintain_order=True).iter_rows(named=True):
        length = CHARACTER_WIDTH * (1 + min(cell_len(spot["tag"]), LABEL_CHARACTERS))
        for side in (1, -1):
            left, right = sorted((spot["a"] + 0.01 * side, spot["a"] + length * side))
            is_covering = any(
                start < right and end > left and abs(b - spot["b"]) < LINE_HEIGHT
                for start, end, b in taken
            )
            if left > 0 and right < 1 and not is_covering:
                taken.append((left, right, spot["b"]))
                labels.append((spot["tag"], spot["x"], spot["y"], side))
                break
    return pl.DataFrame(labels, ["tag", "x", "y", "side"], orient="row")
