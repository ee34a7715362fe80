"""Tables of any result, and the pieces that the other views share."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl
from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from hashtagdb.cli.terminal import escape_lines

MAX_ROWS = 1000
_BLOCKS = " ▁▂▃▄▅▆▇█"


def render_record(row: pl.DataFrame) -> RenderableType:
    """One wide row, turned on its side."""
    table = Table.grid(padding=(0, 2))
    for name, value in row.row(0, named=True).items():
        shown = Text(f"{value:,}") if isinstance(value, int) else render_value(value)
        table.add_row(Text(name.replace("_", " "), "bold"), shown)
    return table


def render_table(rows: pl.DataFrame, width: int) -> RenderableType:
    """Any result. Columns that would not fit are named below it instead of being squeezed."""
    table, used = create_table(), 0
    shown: list[list[Text]] = []
    for column in rows.head(MAX_ROWS):
        heading, cells = Text(escape_lines(column.name)), [render_value(value) for value in column]
        needed = max(each.cell_len for each in (heading, *cells))
        can_wrap = needed > 24
        used += min(needed, 24) + 2
        if shown and used > width + 2:
            break
        justify: Any = "right" if column.dtype.is_numeric() else "left"
        table.add_column(heading, justify=justify, overflow="fold", no_wrap=not can_wrap)
        shown.append(cells)
    for row in zip(*shown, strict=True):
        table.add_row(*row)

    omitted = [f"{len(rows) - MAX_ROWS:,} more rows"] if len(rows) > MAX_ROWS else []
    if hidden := rows.columns[len(shown) :]:
        omitted.append(f"the columns {', '.join(hidden)}")
    if not omitted:
        return table
    footnote = f"Not shown: {' and '.join(omitted)}. --format csv or json gives everything."
    return Group(table, Text(escape_lines(footnote), "dim"))


def render_value(value: object) -> Text:
    """A value as text that Rich will not read as markup."""
    if value is None:
        return Text()
    if isinstance(value, float):
        return Text(f"{value:.6g}")
    if isinstance(value, datetime):
        return Text(f"{value:%Y-%m-%d %H:%M:%S}")
    return Text(escape_lines(str(value.to_list() if isinstance(value, pl.Series) else value)))


def create_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def build_table(
    headings: Sequence[str], rows: Iterable[Iterable[str | Text]], text: Sequence[str] = ()
) -> Table:
    """A table of figures. The columns named in `text` are set left, and fold if they must."""
    table = create_table()
    for heading in headings:
        if heading in text:
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(render_value(each) if isinstance(each, str) else each for each in row))
    return table


def render_legend(meanings: Mapping[str, str]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(style="dim")
    for term, meaning in meanings.items():
        grid.add_row(Text(term), Text(meaning))
    return grid


def format_sparkline(values: Sequence[float], highest: float | None = None) -> str:
    """A block for each value, as high as its share of the `highest`. Only 0 is blank."""
    top = highest or max(values, default=0) or 1
    return "".join(_BLOCKS[math.ceil(8 * (value / top))] for value in values)
