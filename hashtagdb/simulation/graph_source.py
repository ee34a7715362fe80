"""Reading the option `graph` of `simulate`."""

import os
from contextlib import suppress
from pathlib import Path

import polars as pl

from hashtagdb.analysis.connection import Connection
from hashtagdb.engine import storage
from hashtagdb.engine.database_files import is_database_file
from hashtagdb.errors import HashtagDBError
from hashtagdb.loading import loader
from hashtagdb.loading.options import LoadOptions


def read_follows(graph: object) -> pl.DataFrame:
    """Return the edges of an open database, a database file, or any input of `load`."""
    if isinstance(graph, Connection):
        with graph._engine.session() as session:
            follows = session.query_frame("from main.follows")
        if follows.is_empty():
            raise HashtagDBError("graph has no follows to simulate on. Load some, or leave it out.")
        return follows
    path = Path(graph).expanduser() if isinstance(graph, str | os.PathLike) else None
    if path and _is_readable_database(path):
        with Connection(storage.open_database(path, True), True, None) as database:
            return read_follows(database)
    with Connection(storage.open_database(None, False), False, None) as database:
        loader.load_sources(database._engine, {"follows": graph}, LoadOptions(strict=True))
        return read_follows(database)


def _is_readable_database(path: Path) -> bool:
    with suppress(OSError):
        return is_database_file(path)
    return False
