"""Recognizing a file that was loaded into the database."""

import os
from pathlib import Path

from hashtagdb.engine.database_files import is_database_or_wal
from hashtagdb.engine.session import Engine
from hashtagdb.readers import inputs


def is_source_file(engine: Engine, path: str | os.PathLike[str]) -> bool:
    """Return whether the database holds rows from the file `path`, or from an equal file."""
    file_path = Path(inputs.resolve_source_path(Path(path)))
    if not file_path.is_file() or is_database_or_wal(file_path):
        return False
    values = {"path": str(file_path), "fingerprint": inputs.compute_fingerprint(file_path)}

    def has_matching_source() -> bool:
        with engine.session() as session:
            return bool(session.fetch_row("schema/matching_sources", **values))

    return engine.run_interruptibly(has_matching_source)
