"""Reads JSON Lines and JSON documents, as one row of text per record."""

import glob
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from hashtagdb import sql
from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.readers import limits
from hashtagdb.readers.headers import ExpectedColumns
from hashtagdb.readers.sources import Field, NothingToReadError, Source
from hashtagdb.readers.text import TextFile

# Group 1 matches valid escapes. Any other match is a lone surrogate, which DuckDB rejects.
LONE_SURROGATE_PATTERN = (
    r"(?i)(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}"
)
# An X archive assigns its data to a JavaScript variable.
_ASSIGNMENT = r"\s*(?:window\.[\w.]+ *=\s*)?"
_ARRAY = re.compile(_ASSIGNMENT + r"\[\s*[\[\]{]")
# Comments, a collector's messages or the tail of a cut line may come first. In a CSV cell, the
# quotation mark would be doubled.
_OBJECT = re.compile(r'(?:[^\n]*\n){0,50}?\s*\{\s*"(?!")')
_SAMPLE_RECORDS = 300
# An invalid byte becomes an invalid JSON escape, so only its line is rejected.
_DECODING_ERROR_HANDLER = "backslashreplace"

# The keys from a record down to a value. None stands for each item of a list.
_Path = tuple[str | None, ...]


def is_json(sample_text: str) -> bool:
    """Return whether a file that starts with `sample_text` contains JSON."""
    return bool(_ARRAY.match(sample_text) or _OBJECT.match(sample_text))


@contextmanager
def open_json(
    session: Session,
    file: TextFile,
    sample_text: str,
    temporary_directory: Path,
    matcher: ExpectedColumns,
) -> Iterator[Source]:
    """Define the view `source_rows` over `file`. JSON Lines are streamed within the context."""
    lines = sample_text.strip().split("\n", _SAMPLE_RECORDS)[:_SAMPLE_RECORDS]
    is_array = bool(_ARRAY.match(sample_text))
    if is_array:
        has_lines = len(lines) > 1 and bool(_parse_records(lines[:1], file.label))
    else:
        has_lines = bool(
            _parse_records([line for line in lines if line.startswith("{")], file.label)
        )
    stream = _LineStream(file)
    if has_lines:
        session.cursor.register("input_rows", stream)
        session.execute("create or replace temp view json_lines as from input_rows")
    else:
        _read_document(session, file, temporary_directory, is_array)
    header = define_records(session, lines if has_lines else None, file.label, matcher)
    try:
        yield Source("JSON Lines" if has_lines else "JSON", header, True, encoding=file.encoding)
    except duckdb.Error as error:
        raise stream.failure or error from None


def define_records(
    session: Session, sample: list[str] | None, label: str, matcher: ExpectedColumns
) -> list[str]:
    """Define `source_rows` over `json_lines`, and return the key paths of its first records."""
    session.define_view("load/json_records")
    records = _parse_records(sample or _fetch_sample(session, "json_records"), label)
    if not any(records):
        raise NothingToReadError(f"{label} is empty. It needs at least one record.")
    header = [_format_column_name(path) for path in _collect_paths(records, label)]
    records_path = _find_records_path(records, matcher.matches_header(header, is_json=True))
    if records_path is None:
        session.execute("create or replace temp view source_rows as from json_records")
        return header
    session.execute("set variable records_path = $path", path=_format_json_path(records_path))
    session.execute(
        f"create or replace temp view source_rows as\n{sql.read('load/nested_records')}"
    )
    return [
        _format_column_name(path[len(records_path) + 1 :])
        for path in _collect_paths(records, label, (*records_path, None))
    ]


def list_fields(session: Session, table: str, label: str) -> list[Field]:
    """Return the leaf fields of the JSON records in `table`.

    Nested keys come from a sample of the records, and top-level keys from all of them.
    """
    paths = _collect_paths(_parse_records(_fetch_sample(session, table), label), label)
    keys = session.query_frame(
        f"select distinct unnest(try(json_keys(raw))) from {table} order by all"
    )
    paths |= dict.fromkeys((key,) for key in keys.to_series())
    objects = {path[:-1] for path in paths}
    return [_build_field(path) for path in paths if path not in objects and "" not in path]


class _LineStream:
    """An Arrow stream of a file's numbered lines, which holds one block in memory at a time."""

    _SCHEMA = pa.schema({"line": pa.int64(), "raw": pa.string()})

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self.failure: Exception | None = None  # DuckDB propagates only the message

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(
            self._SCHEMA, self._read_batches()
        ).__arrow_c_stream__()

    def _read_batches(self) -> Iterator[pa.RecordBatch]:
        first = 1
        try:
            for block in self._file.read_line_blocks(_DECODING_ERROR_HANDLER):
                ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
                offsets = pa.py_buffer(np.append(0, ends).astype(np.int32))
                lines = pa.StringArray.from_buffers(len(ends), offsets, pa.py_buffer(block))
                numbers = pa.py_buffer(np.arange(first, first := first + len(ends), dtype=np.int64))
                yield pa.record_batch(
                    [pa.Array.from_buffers(pa.int64(), len(ends), [None, numbers]), lines],
                    schema=self._SCHEMA,
                )
        except (HashtagDBError, OSError) as error:
            self.failure = error
            raise


def _read_document(
    session: Session, file: TextFile, temporary_directory: Path, is_array: bool
) -> None:
    copy = temporary_directory / "document.json"
    with copy.open("wb") as output:
        for number, block in enumerate(file.read_blocks()):
            session.engine.stop_if_cancelled()
            if number == 0:
                block = re.sub(f"^{_ASSIGNMENT}".encode(), b"", block, count=1)
            output.write(re.sub(LONE_SURROGATE_PATTERN.encode(), rb"\1", block))
    try:
        session.materialize_relation(
            "load/json_document",
            path=glob.escape(str(copy)),
            json_format="array" if is_array else "unstructured",
            max_line_bytes=limits.MAX_LINE_BYTES,
        )
    except duckdb.InvalidInputException as error:
        if "maximum_object_size" in str(error):
            raise limits.build_long_line_error(file.label) from error
        cause = str(error).partition(f'{copy}"')[2].splitlines() or [""]
        raise HashtagDBError(
            f"{file.label} is not valid JSON{cause[0].rstrip('. ')}. Mend it, or save it as JSON"
            " Lines, where a broken record spoils no other."
        ) from error
    session.execute("create or replace temp view json_lines as from json_document")


def _fetch_sample(session: Session, relation: str) -> list[str]:
    return session.query_frame(f"select raw from {relation} limit {_SAMPLE_RECORDS}")[
        "raw"
    ].to_list()


def _parse_records(texts: Iterable[str], label: str) -> list[object]:
    """Parse each of `texts` as JSON, and skip those that are invalid."""
    records = []
    for text in texts:
        try:
            with suppress(ValueError):
                records.append(json.loads(re.sub(LONE_SURROGATE_PATTERN, r"\1", text)))
        except RecursionError:
            raise limits.build_deep_nesting_error(label) from None
    return records


def _collect_paths(records: list[object], label: str, prefix: _Path = ()) -> dict[_Path, None]:
    """Return the key paths in `records` that start with `prefix`, in order of appearance."""
    paths: dict[_Path, None] = {}

    def visit_value(value: object, path: _Path) -> None:
        if len(path) > limits.MAX_NESTING_DEPTH:
            raise limits.build_deep_nesting_error(label)
        if isinstance(value, dict):
            for key, inner in value.items():
                paths[(*path, key)] = None
                visit_value(inner, (*path, key))
        elif isinstance(value, list):
            for item in value[:_SAMPLE_RECORDS]:
                visit_value(item, (*path, None))

    for record in records:
        visit_value(record, ())
    return {path: None for path in paths if path[: len(prefix)] == prefix}


def _find_records_path(records: list[object], has_expected_fields: bool) -> _Path | None:
    """Return the path of the nested record list, or None if `records` are not pages of records.

    A page is an array, or an object such as {"statuses": [...]}.
    """
    first = next(filter(None, records))
    if has_expected_fields or not isinstance(first, dict):
        return () if isinstance(first, list) else None
    lists = [k for k, v in first.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    return (lists[0],) if len(lists) == 1 and len(first) < 5 else None


def _format_column_name(path: _Path) -> str:
    return ".".join(filter(None, path))


def _format_json_path(path: _Path) -> str:
    steps = ("[*]" if key is None else f".{json.dumps(key, ensure_ascii=False)}" for key in path)
    return "$" + "".join(steps)


def _build_field(path: _Path) -> Field:
    value = f"try(json_extract_string(raw, {duckdb.ConstantExpression(_format_json_path(path))}))"
    return Field(_format_column_name(path), value, "VARCHAR[]" if None in path else "VARCHAR")
