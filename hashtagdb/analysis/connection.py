"""The state of one open database, which is the base class of `Database`."""

from typing import Self

lazy import duckdb

lazy from hashtagdb.analysis.runs import Run
lazy from hashtagdb.engine import resources
lazy from hashtagdb.engine.session import Engine, ProgressCallback


class Connection:
    """A DuckDB connection and its engine, without any UDF or analysis."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        read_only: bool,
        on_progress: ProgressCallback | None,
    ) -> None:
        self.read_only = read_only
        self.last_run: Run | None = None
        self._set_connection(connection, on_progress)

    def _set_connection(
        self, connection: duckdb.DuckDBPyConnection, on_progress: ProgressCallback | None
    ) -> None:
        self.connection = connection
        self._engine = Engine(connection, self.read_only, on_progress)
        self.path = self._engine.path
        resources.set_spill_directory(connection, self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the file."""
        self.connection.close()
