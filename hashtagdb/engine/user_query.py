"""Running a user's own SQL."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import duckdb
import polars as pl

from hashtagdb.engine.session import quote_identifier
from hashtagdb.errors import HashtagDBError

Parameters = Sequence[object] | Mapping[str, object]


def is_complete_statement(text: str) -> bool:
    """Return whether `text` ends with a semicolon, apart from complete comments."""
    # An unterminated comment or string absorbs the appended semicolon.
    terminated = f"{text}\n;"
    offsets = [
        offset
        for offset, token_type in duckdb.tokenize(terminated)
        if token_type != duckdb.token_type.comment
    ]
    encoded = terminated.encode()  # the offsets count bytes
    return [encoded[offset] for offset in offsets[-2:]] == [*b";;"]


def run_query(
    connection: duckdb.DuckDBPyConnection, query: str, parameters: Parameters | None
) -> pl.DataFrame:
    """The result of the last statement in `query`."""
    # DuckDB looks unknown tables up among the calling code's variables, which here are ours.
    _find_python_variables(connection, False)
    try:
        return _fetch_result(connection, query, parameters)
    finally:
        _find_python_variables(connection, True)


def _find_python_variables(connection: duckdb.DuckDBPyConnection, is_on: bool) -> None:
    with suppress(duckdb.TransactionException):  # a failed transaction takes only a rollback
        connection.execute(f"set python_enable_replacements = {is_on}")


def _fetch_result(
    connection: duckdb.DuckDBPyConnection, query: str, parameters: Parameters | None
) -> pl.DataFrame:
    relation = connection.sql(query, params=parameters)
    if relation is None:
        raise HashtagDBError("The query is empty. Try: from spread() limit 10")
    intervals = [i for i, column_type in enumerate(relation.types) if column_type.id == "interval"]
    if intervals:  # polars has no calendar interval, only a duration
        relation = relation.select(
            ", ".join(
                f"{'system.main.epoch_us' if i in intervals else ''}(#{i + 1})"
                f" as {quote_identifier(name)}"
                for i, name in enumerate(relation.columns)
            )
        )
    try:
        rows: pl.DataFrame = relation.pl()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise HashtagDBError(
            "The result has a column of a type that polars cannot hold. Cast it with ::varchar."
        ) from error
    return rows.with_columns(pl.nth(i).cast(pl.Duration("us")) for i in intervals)
