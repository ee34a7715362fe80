"""The result of `evaluate` as an Altair chart."""

import os
from pathlib import Path

import polars as pl

from hashtagdb.charts import style
from hashtagdb.charts.extra import alt
from hashtagdb.engine.output_files import replace_atomically, require_writable
from hashtagdb.errors import HashtagDBError

_BAR_HEIGHT = 22


def draw_chart(rows: pl.DataFrame) -> alt.LayerChart:
    """A bar per method or model; or, for several k, a line per method."""
    if "model" in rows:
        return _draw_held_out(rows)
    return _draw_depths(rows) if rows["k"].n_unique() > 1 else _draw_methods(rows)


def parse_chart_path(output: str | os.PathLike[str]) -> Path:
    path = Path(output).expanduser()
    if path.suffix.lower() not in (".svg", ".png"):
        raise HashtagDBError(f"A chart is an image, so end the name {path} in .svg or .png.")
    require_writable(path)
    return path


def save_chart(rows: pl.DataFrame, path: Path) -> None:
    with replace_atomically(path) as temporary_path:
        draw_chart(rows).save(
            temporary_path, format="png" if path.suffix.lower() == ".png" else "svg"
        )


def _draw_methods(rows: pl.DataFrame) -> alt.LayerChart:
    k = rows["k"][0]
    names = {"ndcg": f"nDCG@{k}", "precision": f"Precision@{k}"}
    names |= {"kendall_tau": "Kendall-tau", "edit_similarity": "Edit similarity"}
    measures = rows.rename(names).unpivot([*names.values()], index="method")
    domain = [*names.values()]
    base = alt.Chart(measures).encode(
        x=alt.X("value:Q", title=None).scale(domain=[0, 1]),
        y=alt.Y("method:N", title=None, sort=rows["method"].to_list()),
        color=alt.Color("variable:N").scale(
            domain=domain, range=[style.NETWORK, style.INK, *[style.MUTED] * 2]
        ),
    )
    is_main = alt.datum.variable == domain[0]
    shapes = alt.Shape("variable:N").scale(
        domain=domain, range=["square", "circle", "diamond", "cross"]
    )
    layers = [
        base.transform_filter(is_main).mark_bar(opacity=0.55),
        base.transform_filter(~is_main).mark_point(filled=True, size=50).encode(shape=shapes),
    ]
    title = "How close each method comes to the truth"
    return style.compose_chart(
        layers, title, "1 is a perfect order", height=_BAR_HEIGHT * len(rows)
    )


def _draw_depths(rows: pl.DataFrame) -> alt.LayerChart:
    order = rows.group_by("method").agg(pl.mean("ndcg")).sort("ndcg", "method", descending=True)
    lines = alt.Chart(rows).encode(
        x=alt.X("k:Q").axis(tickMinStep=1),
        y=alt.Y("ndcg:Q", title=None).scale(domain=[0, 1]),
        color=alt.Color("method:N", sort=order["method"].to_list())
        .scale(scheme="tableau20")
        .legend(columns=5),
    )
    layers = [lines.mark_line(point=True)]
    return style.compose_chart(layers, "nDCG@k", "1 is a perfect order of the top k", height=280)


def _draw_held_out(rows: pl.DataFrame) -> alt.LayerChart:
    lookback = pl.format("lookback {}", "lookback")
    named = rows.with_columns(
        setting=pl.concat_str("model", "step", lookback, separator=", ", ignore_nulls=True)
    )
    bars = alt.Chart(named).encode(
        x=alt.X("bits_per_adoption:Q", title=None),
        y=alt.Y("setting:N", title=None, sort=named["setting"].to_list()),
    )
    return style.compose_chart(
        [bars.mark_bar(color=style.NETWORK)],
        "How well each model foretells held-out posts",
        "Bits per adoption gained over a model of outside media alone",
        height=_BAR_HEIGHT * len(rows),
    )
