"""Rewriting a database file without the bytes of its deleted rows."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from hashtagdb.engine import storage
from hashtagdb.engine.permissions import copy_permissions
from hashtagdb.engine.session import Engine, quote_identifier
from hashtagdb.errors import HashtagDBError, LockedError


def require_exclusive_use(engine: Engine, path: Path) -> None:
    """Raise `HashtagDBError` if a write to `path` could be missing from a copy made now."""
    with engine.session() as session:
        connection_count = session.query_count("from duckdb_connection_count()")
    if connection_count > 2:  # the user's connection and the session's cursor
        raise LockedError(
            f"{path} has another connection or cursor in this process. Close it before compacting."
        )
    # Outside a transaction, each statement has a transaction id of its own.
    query = "select system.main.txid_current()"
    if engine.connection.execute(query).fetchall() == engine.connection.execute(query).fetchall():
        raise HashtagDBError("A transaction is open. Commit or roll it back before compacting.")


@contextmanager
def create_temporary_path(path: Path) -> Iterator[Path]:
    """Yield a file path in a private directory beside `path`, and remove the directory afterwards.

    The directory's name is fixed, so that the next compaction removes what a killed one left.
    """
    directory = path.with_name(f".{path.name}.compacting")
    shutil.rmtree(directory, ignore_errors=True)
    try:
        directory.mkdir(mode=0o700)
        yield directory / "compacted.duckdb"
    except OSError as error:
        raise HashtagDBError(f"Cannot compact {path}: {error.strerror}.") from error
    finally:
        shutil.rmtree(directory, ignore_errors=True)


def copy_database(engine: Engine, output_path: Path) -> None:
    """Write every table, view, macro and other object of the database to a new file."""
    engine.report("Compacting", None)
    catalog = quote_identifier(engine.catalog)
    copy_catalog = quote_identifier(f"{engine.catalog}_compacted")
    with engine.session() as session:
        # The old file's write-ahead log must not be replayed on the new file.
        session.execute(f"checkpoint {catalog}")
        session.execute(
            f"attach {duckdb.ConstantExpression(str(output_path))} as {copy_catalog}"
            f" (storage_version '{storage.OLDEST_DUCKDB}')"
        )
        try:
            session.execute(f"copy from database {catalog} to {copy_catalog}")
            session.execute(f"checkpoint {copy_catalog}")
        finally:
            with suppress(duckdb.Error):  # a failed checkpoint has already raised
                session.cursor.execute(f"detach {copy_catalog}")


def replace_database(connection: duckdb.DuckDBPyConnection, path: Path, copy_path: Path) -> None:
    """Move `copy_path` onto `path` with the owner and permissions of `path`; close `connection`."""
    copy_permissions(path, copy_path)
    # Both files stay locked until the old one is closed, so no other process writes to either.
    with duckdb.connect(copy_path, read_only=True):
        copy_path.replace(path)
        connection.close()
