"""Reads Parquet files and data frames."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa

from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.readers import json_records
from hashtagdb.readers.headers import ExpectedColumns
from hashtagdb.readers.sources import Source, build_column_names


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


@contextmanager
def translate_parquet_errors(label: str) -> Iterator[None]:
    """Convert DuckDB's read errors to a `HashtagDBError` that names the input `label`."""
    try:
        yield
    except (duckdb.InvalidInputException, duckdb.IOException) as error:
        raise HashtagDBError(f"Cannot read {label} as Parquet: {error}") from error


def open_table(session: Session, table: object, label: str, matcher: ExpectedColumns) -> Source:
    """Define the view `source_rows` over `table`. Rows with nested columns become JSON records."""
    register_input_table(session.cursor, table, label)
    container = "Parquet" if isinstance(table, Path) else "a data frame"
    rows = session.cursor.table("input_rows")
    if any("STRUCT" in str(column_type) for column_type in rows.types):
        session.execute(
            "create or replace temp view json_lines as"
            " select row_number() over () as line, to_json(input_rows)::varchar as raw"
            " from input_rows"
        )
        header = json_records.define_records(session, None, label, matcher)
        return Source(container, header, is_json=True)
    names = ", ".join(build_column_names(rows.columns))
    session.execute(f"create or replace temp view source_rows ({names}) as from input_rows")
    return Source(container, rows.columns)


def register_input_table(cursor: duckdb.DuckDBPyConnection, table: object, label: str) -> None:
    """Register `table`, a Parquet path or a data frame, as the view `input_rows`."""
    try:
        if isinstance(table, Path):
            table = cursor.read_parquet(glob.escape(str(table.absolute())), hive_partitioning=False)
        elif isinstance(table, pl.LazyFrame):
            table = table.collect()
        elif hasattr(table, "read_all"):  # an Arrow stream can be read only once
            table = table.read_all()
        elif isinstance(table, duckdb.DuckDBPyRelation):
            table = table.to_arrow_table()
    except (pl.exceptions.PolarsError, pa.ArrowException) as error:
        raise HashtagDBError(f"Cannot read {label}: {str(error).splitlines()[0]}") from error
    try:
        cursor.register("input_rows", table)
    except (duckdb.InvalidInputException, TypeError) as error:
        raise HashtagDBError(
            f"Cannot read {label} from this {type(table).__name__}. Give a path, a glob, a list of"
            " them, or a polars, pandas or Arrow table with columns."
        ) from error


def compute_frame_fingerprint(session: Session) -> str:
    """Return a hash of the rows of the most recently opened data frame."""
    return str(session.query_count("select coalesce(sum(hash(*columns(*))), 0) from input_rows"))
