"""Recognizing a DuckDB file without releasing this process's lock on it.

POSIX releases all of a process's locks on a file when it closes any descriptor of that file. So
call `is_database_file` before opening a path that a user gave.
"""

import os
import threading
from contextlib import suppress
from pathlib import Path

from hashtagdb.errors import HashtagDBError

_HEADER_BYTES = 12

# Held while a header is read or a database is opened, so that neither happens during the other.
OPEN_LOCK = threading.RLock()
_opened_paths: dict[tuple[int, int], Path] = {}  # by device and inode


def is_database_file(path: Path) -> bool:
    """Return whether `path` is a DuckDB file. Raise `OSError` if it is a file and unreadable."""
    with OPEN_LOCK:
        return path.is_file() and _read_header(path)[8:] == b"DUCK"


def is_database_or_wal(path: Path) -> bool:
    """Return whether `path` is a DuckDB file, or the write-ahead log of one."""
    return is_database_file(path.with_suffix("") if path.suffix == ".wal" else path)


def register_database_path(path: Path) -> None:
    """Record that `path` is being opened. Raise `HashtagDBError` if a hard link to it is open.

    DuckDB would open the file a second time, and the two instances would overwrite each other.
    """
    file_status, resolved_path = path.stat(), path.resolve()
    key = file_status.st_dev, file_status.st_ino
    open_path = _opened_paths.get(key, resolved_path)
    is_hard_link = open_path != resolved_path and open_path.exists() and open_path.samefile(path)
    if is_hard_link and _list_descriptors(path):
        raise HashtagDBError(
            f"{path} is already open in this process as {open_path}. Use that path."
        )
    _opened_paths[key] = resolved_path


def _read_header(path: Path) -> bytes:
    """Read the start of `path`, through a descriptor that is already open if there is one."""
    for descriptor in _list_descriptors(path):
        with suppress(OSError):  # closed since the listing, or write-only
            return os.pread(descriptor, _HEADER_BYTES, 0)
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES)


def _list_descriptors(path: Path) -> list[int]:
    """Return this process's descriptors of `path`; none on Windows, whose locks are per handle."""
    file_status, descriptors = path.stat(), []
    for descriptor_path in Path("/dev/fd").glob("*"):
        with suppress(OSError):  # closed since the listing
            if os.path.samestat(os.fstat(int(descriptor_path.name)), file_status):
                descriptors.append(int(descriptor_path.name))
    return descriptors
