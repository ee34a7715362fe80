"""The look that all charts share."""

from typing import Any

from hashtagdb.charts.extra import alt

COLOURS = {
    "viral": "#0f8a5f",
    "broadcast": "#2563c9",
    "community": "#d98a06",
    "external": "#667085",
    "unclear": "#b4bcc9",
}
SHAPES = {
    "viral": "circle",
    "broadcast": "diamond",
    "community": "square",
    "external": "triangle-up",
    "unclear": "cross",
}
NETWORK, OUTSIDE, INK, MUTED, GRID = COLOURS["viral"], "#a9b3c2", "#1c2430", "#596273", "#e8ebf0"
ORIGIN_COLOURS = {"followees": NETWORK, "other_reposts": "#7c5cc4", "outside": OUTSIDE}
TIMING = COLOURS["community"]
FONT = "system-ui, Helvetica, Arial, sans-serif"


def compose_chart(
    layers: list[Any], title: str, subtitle: str | list[str], width: int = 440, height: int = 200
) -> alt.LayerChart:
    chart: alt.LayerChart = (
        alt.LayerChart(
            layer=layers, title=alt.Title(title, subtitle=subtitle), width=width, height=height
        )
        .configure(font=FONT, background="white")
        .configure_view(stroke=None)
        .configure_title(
            anchor="start", color=INK, fontSize=14, subtitleColor=MUTED, offset=10, frame="bounds"
        )
        .configure_axis(
            domain=False,
            ticks=False,
            gridColor=GRID,
            labelColor=MUTED,
            labelFontSize=11,
            labelPadding=6,
            titleColor=MUTED,
            titleFontWeight="normal",
        )
        .configure_legend(
            orient="bottom",
            columns=alt.expr("width < 360 ? 3 : 0"),
            title=None,
            symbolOpacity=1,
            labelColor=INK,
            labelFontSize=11,
            offset=10,
            columnPadding=8,
        )
    )
    return chart
