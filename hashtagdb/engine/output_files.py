"""Writing a file without losing another."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hashtagdb.engine.database_files import is_database_or_wal
from hashtagdb.engine.permissions import copy_permissions
from hashtagdb.errors import HashtagDBError

_SIGNATURE = b'<meta name="generator" content="hashtagdb'


def require_writable(path: Path) -> None:
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise HashtagDBError(f"Cannot write {path}. Name a file in a directory that is writable.")
    if is_database_or_wal(path):
        raise HashtagDBError(f"The output would overwrite {path}, a database. Choose another name.")


def require_not_source(path: Path, is_source: Callable[[Path], bool]) -> None:
    if is_source(path):
        raise HashtagDBError(
            f"The output would overwrite {path}, which was loaded as data. Choose another name."
        )


def parse_report_path(output: str | os.PathLike[str]) -> Path:
    """A report may replace an earlier report, and nothing else."""
    path = Path(output).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise HashtagDBError(f"A report is a web page, so end the name {path} in .html.")
    require_writable(path)
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1000)
        if start and _SIGNATURE not in start:
            raise HashtagDBError(f"{path} exists and is not a report. Choose another name.")
    return path


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that then replaces `path`, so that Ctrl-C never leaves half a file."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".hashtagdb-") as directory:
            temporary_path = Path(directory, "output")
            yield temporary_path
            require_writable(path)  # the command may have created a database there
            copy_permissions(target, temporary_path)
            temporary_path.replace(target)
    except OSError as error:
        raise HashtagDBError(f"Cannot write {path}: {error.strerror or error}.") from error
