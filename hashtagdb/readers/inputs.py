"""Expands paths, globs, directories, zip files, pipes and tables into single inputs."""

import errno
import glob
import hashlib
import os
import re
import signal
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path, PurePath
from typing import BinaryIO, cast

from hashtagdb.engine.database_files import is_database_or_wal
from hashtagdb.errors import HashtagDBError
from hashtagdb.readers import limits, workbooks, x_archive

_IGNORED_FILE_PATTERN = re.compile(
    r"[._~].*|(readme|licen[cs]e|meta\.).*|thumbs\.db|desktop\.ini"
    r"|.*\.(md|log|pdf|html?|jpe?g|png|gif|mp4|duckdb|wal)",
    re.IGNORECASE,
)
_SAMPLE_BYTES = 1 << 20


@dataclass(frozen=True)
class InputSource:
    """One file, one sheet of a workbook, or one table."""

    label: str
    content: object  # the Path of a regular file, or a table
    source_path: str | None = None  # None for a pipe or a table, which has no stable path
    sheet: str | None = None


def expand_inputs(argument: object, kind: str, temporary_directory: Path) -> list[InputSource]:
    """Return the distinct inputs in `argument`: a path, a glob, a table or a list of them.

    Pipes and zip members are copied into `temporary_directory`, so that they can be read
    repeatedly. `kind` names the data in error messages, and selects the files of an X archive.
    """
    if isinstance(argument, list | tuple):
        if not argument:
            raise HashtagDBError(f"The list of {kind} files is empty. Give at least one.")
        sources = [
            each for item in argument for each in expand_inputs(item, kind, temporary_directory)
        ]
    elif not isinstance(argument, str | os.PathLike):
        sources = [InputSource(f"the {kind} table", argument)]
    else:
        with translate_read_errors(str(argument)):
            matches = list(_find_files(os.fspath(argument), kind, temporary_directory))
            files = [each for each in matches if not is_database_or_wal(Path(str(each.content)))]
        if matches and not files:
            raise HashtagDBError(f"{matches[0].label} is a database, not a file of {kind}.")
        sources = [
            part for file in files for part in _expand_container(file, kind, temporary_directory)
        ]
        if not sources:
            raise HashtagDBError(f"{argument} holds no files of {kind}. Check the path.")
    return list({each.source_path or id(each): each for each in sources}.values())


def resolve_source_path(path: str | Path) -> str:
    """Return the absolute form of `path`, with `~` and symbolic links resolved."""
    return os.path.realpath(os.path.expanduser(path))  # noqa: PTH111


def compute_fingerprint(path: Path) -> str:
    """Return the size of `path` and a hash of its first and last MiB, to identify a moved file."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
        file.seek(max(size - _SAMPLE_BYTES, len(start)))
        return f"{size}:{hashlib.sha256(start + file.read()).hexdigest()}"


@contextmanager
def translate_read_errors(label: str) -> Iterator[None]:
    """Convert I/O and decompression errors to a `HashtagDBError` that names the input `label`."""
    try:
        yield
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        if is_full_disk(error):
            raise
        cause = getattr(error, "strerror", None) or error
        raise HashtagDBError(f"Cannot read {label}: {cause}.") from error


def is_full_disk(error: Exception) -> bool:
    """Return whether the message of `error` reports a full disk. DuckDB does not keep the errno."""
    codes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return any(os.strerror(code) in str(error) for code in codes)


def _find_files(argument: str, kind: str, temporary_directory: Path) -> Iterator[InputSource]:
    if argument == "-":
        _disable_syscall_restart()
        yield InputSource("standard input", _copy_stream(sys.stdin.buffer, temporary_directory))
        return
    # Unlike Path.expanduser, this leaves an unknown ~name alone.
    pattern = os.path.expanduser(argument)  # noqa: PTH111
    is_literal = os.path.exists(pattern)  # noqa: PTH110
    matches = [pattern] if is_literal else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    if not matches:
        raise HashtagDBError(f"Cannot find the {kind} file {argument}. Check the path.")
    for path in map(Path, matches):
        if path.is_dir():
            relative_paths = [each.relative_to(path) for each in path.rglob("*") if each.is_file()]
            for name in _filter_data_files(relative_paths, kind):
                yield InputSource(str(path / name), path / name, resolve_source_path(path / name))
        elif path.is_file():
            yield InputSource(str(path), path, resolve_source_path(path))
        else:
            _disable_syscall_restart()
            with path.open("rb") as pipe:
                yield InputSource(str(path), _copy_stream(pipe, temporary_directory))


def _disable_syscall_restart() -> None:
    """Let SIGINT interrupt a blocked open or read. Importing polars sets SA_RESTART on it."""
    if sys.platform != "win32":
        signal.siginterrupt(signal.SIGINT, True)


def _copy_stream(stream: BinaryIO, temporary_directory: Path) -> Path:
    with tempfile.NamedTemporaryFile(dir=temporary_directory, delete=False) as copy:
        # read() would go on to block after a signal that arrived between two of its system calls.
        while chunk := cast(BufferedIOBase, stream).read1(1 << 20):
            copy.write(chunk)
    return Path(copy.name)


def _filter_data_files(names: list[Path], kind: str) -> list[Path]:
    """Return the sorted `names`, without hidden files, documentation and media."""
    if any(name.name == x_archive.ACCOUNT_FILE for name in names):
        return sorted(name for name in names if x_archive.is_data_file(name.name, kind))
    return sorted(
        name
        for name in names
        if not _IGNORED_FILE_PATTERN.fullmatch(name.name)
        and not any(part.startswith((".", "_")) for part in name.parts)
    )


def _expand_container(
    file: InputSource, kind: str, temporary_directory: Path, is_zip_allowed: bool = True
) -> Iterator[InputSource]:
    """Yield the sheets of a workbook, the members of a zip file, or else `file` itself."""
    path = Path(str(file.content))
    with translate_read_errors(file.label):
        with path.open("rb") as opened:
            magic_bytes = opened.read(4)
        is_workbook = magic_bytes == workbooks.XLS_MAGIC_BYTES
        if magic_bytes == b"PK\x03\x04":
            with zipfile.ZipFile(path) as archive:
                uncompressed_bytes = sum(member.file_size for member in archive.infolist())
                limits.check_expansion(file.label, path.stat().st_size, uncompressed_bytes)
                is_workbook = workbooks.is_workbook_archive(archive.namelist())
                if not is_workbook:
                    if not is_zip_allowed:
                        raise HashtagDBError(f"{file.label} is a zip in a zip. Unpack it first.")
                    for member in _extract_members(archive, file, kind, temporary_directory):
                        yield from _expand_container(
                            member, kind, temporary_directory, is_zip_allowed=False
                        )
                    return
    if not is_workbook:
        yield file
        return
    for sheet in workbooks.list_sheet_names(path, file.label):
        yield replace(_build_member_source(file, sheet, path), sheet=sheet)


def _extract_members(
    archive: zipfile.ZipFile, file: InputSource, kind: str, temporary_directory: Path
) -> Iterator[InputSource]:
    directory = tempfile.mkdtemp(dir=temporary_directory)
    members = {Path(each.filename): each for each in archive.infolist() if not each.is_dir()}
    if any(member.flag_bits & 1 for member in members.values()):
        raise HashtagDBError(f"{file.label} has a password. Unpack it first.")
    for name, member in members.items():
        if name.name in x_archive.COMPANION_FILES:
            archive.extract(member, directory)
    for name in _filter_data_files(list(members), kind):
        yield _build_member_source(file, name, Path(archive.extract(members[name], directory)))


def _build_member_source(file: InputSource, name: str | PurePath, content: Path) -> InputSource:
    return InputSource(
        f"{file.label}/{name}", content, file.source_path and f"{file.source_path}/{name}"
    )
