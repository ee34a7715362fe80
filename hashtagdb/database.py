"""The public interface: `connect`, and the database that it returns."""

import os
from pathlib import Path

lazy import duckdb
lazy import polars as pl

from hashtagdb.analysis.connection import Connection
from hashtagdb.analysis.definition import list_analyses
from hashtagdb.errors import HashtagDBError
from hashtagdb.evaluation.baselines import score_baselines
from hashtagdb.evaluation.evaluate import evaluate_methods
from hashtagdb.influence.rankings import rank_influencers, rank_memes
from hashtagdb.loading.info import describe_database
from hashtagdb.loading.load import load_inputs
from hashtagdb.loading.options import LoadOptions
from hashtagdb.reporting.contents import create_report
from hashtagdb.simulation.simulate import simulate_posts
from hashtagdb.spread.explain import count_activity, explain_tag, list_transmissions
from hashtagdb.spread.groups import compare_groups
from hashtagdb.spread.rank import rank_tags
from hashtagdb.spread.trend import compute_trend
lazy from hashtagdb.analysis.macros import create_macro
lazy from hashtagdb.analysis.runs import Run
lazy from hashtagdb.engine import compaction, resources, storage, user_query
lazy from hashtagdb.engine.database_files import OPEN_LOCK
lazy from hashtagdb.engine.session import ProgressCallback
lazy from hashtagdb.influence import kernels as influence_kernels
lazy from hashtagdb.loading import loader
lazy from hashtagdb.loading.source_files import is_source_file
lazy from hashtagdb.spread import discrete_udfs as ranking_kernels

__all__ = ["Database", "Run", "connect"]


def connect(
    path: str | os.PathLike[str] | None = None,
    *,
    read_only: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
    on_progress: ProgressCallback | None = None,
) -> Database:
    """Open a hashtagdb file, creating it if it is missing. With no path, work in memory.

    Args:
        read_only: Share the file with other readers. It still ranks, but stores no runs.
        memory_limit: Such as "4GB". Work is split to fit, and the rest goes to disk.
        threads: Use at most this many cores.
        on_progress: Called during long work with what is being done, and the share of it that is
            finished or None.
    """
    file = None if path in (None, ":memory:") else Path(str(path)).expanduser()
    if file is None and read_only:
        raise HashtagDBError("A database in memory starts empty, so read_only needs a path.")
    resources.validate_limits(memory_limit, threads)
    connection = storage.open_database(file, read_only)
    resources.apply_limits(connection, memory_limit, threads)
    return Database(connection, read_only, on_progress)


class Database(Connection):
    """Posts and follow edges in one DuckDB database. Get one from `connect`.

    Attributes:
        connection: The DuckDB connection, in UTC, with `spread()` and the other macros.
        path: The database file, or None in memory.
        last_run: The settings and notes of the last `rank`, `memes` or `influencers`.
    """

    load = load_inputs
    info = describe_database
    rank = rank_tags
    memes = rank_memes
    influencers = rank_influencers
    explain = explain_tag
    transmissions = list_transmissions
    activity = count_activity
    trend = compute_trend
    groups = compare_groups
    report = create_report
    simulate = simulate_posts
    baselines = score_baselines
    evaluate = evaluate_methods

    def sql(self, query: str, parameters: user_query.Parameters | None = None) -> pl.DataFrame:
        """Run any SQL, with `?` or `$name` bound to `parameters`, and return the last result."""
        return self._engine.run_interruptibly(
            lambda: user_query.run_query(self.connection, query, parameters)
        )

    def is_source(self, path: str | os.PathLike[str]) -> bool:
        """Return whether the database holds rows from the file `path`, or from an equal file."""
        return is_source_file(self._engine, path)

    def compact(self) -> pl.DataFrame:
        """Rewrite the file atomically, without the bytes of deleted and unloaded rows.

        The file is then opened again: `connection` is a new one, without the old one's temporary
        tables and settings.

        Returns:
            One row: the file's size as `bytes_before` and `bytes_after`.
        """
        if self.path is None or self.read_only:
            raise HashtagDBError("compact needs a database file that is open for writing.")
        engine, path = self._engine, self.path.resolve()
        with OPEN_LOCK:
            engine.run_interruptibly(lambda: compaction.require_exclusive_use(engine, path))
            # Apply the deletions that a format 1 file has stored and applied only in part.
            loader.load_sources(engine, {}, LoadOptions(), engine.run_interruptibly)
            with engine.session():  # reads the limits again, which the load had lowered
                memory_limit, threads = f"{engine.memory_bytes}B", engine.threads
            with compaction.create_temporary_path(path) as copy_path:
                engine.run_interruptibly(lambda: compaction.copy_database(engine, copy_path))
                bytes_before = path.stat().st_size
                compaction.replace_database(self.connection, path, copy_path)
            connection = storage.open_database(self.path, read_only=False)
        resources.apply_limits(connection, memory_limit, threads)
        self._set_connection(connection, engine.report)
        return pl.DataFrame({"bytes_before": bytes_before, "bytes_after": path.stat().st_size})

    def _set_connection(
        self, connection: duckdb.DuckDBPyConnection, on_progress: ProgressCallback | None
    ) -> None:
        super()._set_connection(connection, on_progress)
        ranking_kernels.register_udfs(self._engine)
        influence_kernels.add_kernels(self._engine)
        for analysis in list_analyses(type(self)).values():
            for macro in analysis.macros:
                create_macro(self._engine, analysis, macro)


# `help` and tracebacks show each method under its public name.
for _name in list_analyses(Database):
    _method = getattr(Database, _name)
    _method.__name__, _method.__qualname__ = _name, f"Database.{_name}"
    _method.__module__ = __name__
