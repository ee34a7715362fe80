"""Text for dates that DuckDB supports and Python does not: infinity, BC, and years above 9999."""

import re

import duckdb
import polars as pl

_OUT_OF_RANGE_TEXT = r"infinity|\(BC\)|\d{5}-\d\d-\d\d"
# Matches a date or timestamp type in a DuckDB type name, or a quoted field name as group 1.
_TEMPORAL_TYPE = re.compile(r'("[^"]*")|\b(?:DATE|TIMESTAMP(?:_.S| WITH TIME ZONE)?)(?=[,)\[]|$)')


def format_out_of_range_dates(rows: pl.DataFrame) -> pl.DataFrame:
    """In each column of `rows` with an out-of-range date at any depth, cast all dates to text."""
    return rows.with_columns(
        _format_column(column) for column in rows if "Date" in repr(column.dtype)
    )


def _format_column(column: pl.Series) -> pl.Series:
    values = column.to_frame("value")
    is_nested = column.dtype.is_nested()
    extremes = values if is_nested else pl.concat([values.min(), values.max()])
    time_zone = re.search(r"time_zone='(.+?)'", repr(column.dtype))
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute("set timezone = ?", [time_zone[1] if time_zone else "UTC"])
        text = connection.from_arrow(extremes.to_arrow()).select("value::varchar").pl().to_series()
        if not text.str.contains(_OUT_OF_RANGE_TEXT).any():
            return column
        relation = connection.from_arrow(values.to_arrow())
        text_type = _TEMPORAL_TYPE.sub(lambda match: match[1] or "VARCHAR", str(relation.types[0]))
        formatted: pl.DataFrame = relation.select(f"value::{text_type}").pl()
    return formatted.to_series().alias(column.name)
