"""Memory, thread and spill directory settings of a DuckDB database."""

import atexit
import os
import shutil
import tempfile
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

import duckdb

from hashtagdb import sql
from hashtagdb.errors import HashtagDBError

# With less for each thread, DuckDB fails where it would otherwise spill.
MIN_THREAD_MEMORY_BYTES = 250_000_000


def validate_limits(memory_limit: str | None, threads: int | None) -> None:
    """Raise `HashtagDBError` if `memory_limit` or `threads` is malformed or out of range."""
    if threads is not None and not (isinstance(threads, int) and 1 <= threads <= 4096):
        raise HashtagDBError(f"threads must be a whole number from 1 to 4096, not {threads!r}.")
    if memory_limit is not None:
        with duckdb.connect() as connection:
            query = "select try(parse_formatted_bytes(?))"
            [(byte_count,)] = connection.execute(query, [str(memory_limit)]).fetchall()
        if byte_count is None or byte_count < MIN_THREAD_MEMORY_BYTES:
            raise HashtagDBError(
                f"memory_limit must be a size with its unit, such as 4GB, and at least"
                f" {MIN_THREAD_MEMORY_BYTES // 10**6}MB, not {memory_limit!r}."
            )


def apply_limits(
    connection: duckdb.DuckDBPyConnection, memory_limit: str | None, threads: int | None
) -> None:
    """Set `memory_limit` and `threads`, with at most one thread per MIN_THREAD_MEMORY_BYTES."""
    if memory_limit is not None:
        connection.execute("set memory_limit = ?", [memory_limit])
    [(core_count, memory_bytes)] = connection.execute(sql.read("statements/limits")).fetchall()
    max_thread_count = max(round(memory_bytes / MIN_THREAD_MEMORY_BYTES), 1)
    connection.execute("set threads = ?", [min(threads or core_count, max_thread_count)])


def set_spill_directory(connection: duckdb.DuckDBPyConnection, database_path: Path | None) -> None:
    """Spill to the system's temporary directory, unless DuckDB can spill beside `database_path`.

    Its default for a database in memory is the current directory, which may be unwritable.
    """
    if database_path is not None and os.access(database_path.parent, os.W_OK):
        return
    query = "select system.main.current_setting('temp_directory')"
    [(current_directory,)] = connection.execute(query).fetchall()
    if current_directory.endswith(".tmp"):  # or another connection to the file has set it
        with suppress(OSError):  # work that does not spill needs no directory
            directory = _create_spill_root() / uuid.uuid4().hex
            connection.execute("set temp_directory = ?", [str(directory)])


@cache
def _create_spill_root() -> Path:
    """Return a directory that only this user can read, and that is removed at exit."""
    directory = tempfile.mkdtemp(prefix="hashtagdb-spill-")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return Path(directory)
