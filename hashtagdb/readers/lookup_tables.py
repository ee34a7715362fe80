"""Reads lookup tables into memory: user lists, tag groups and ground truth."""

import io
import math
import re
import tempfile
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from hashtagdb.errors import HashtagDBError
from hashtagdb.formulas import unescape_formula
from hashtagdb.readers import csv_recovery, dialect, inputs, tables, workbooks
from hashtagdb.readers.headers import USER_NAMES, normalize_column_name
from hashtagdb.readers.text import TextFile

_Rows = list[tuple[int, Sequence[object]]]
_MISSING_NUMBERS = ("na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—")


@dataclass(frozen=True)
class _AliasMatcher:
    """A `HeaderMatcher` for columns that each have a list of accepted names."""

    # The normalized aliases of each column, in order of preference.
    names: Mapping[str, Collection[str]]
    required: Collection[str]

    def find_columns(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Return, for each column present in `header`, the indexes of its preferred alias."""
        normalized_header = list(map(normalize_column_name, header))
        best = {
            name: next((alias for alias in aliases if alias in normalized_header), None)
            for name, aliases in self.names.items()
        }
        return {
            name: [i for i, column in enumerate(normalized_header) if column == alias]
            for name, alias in best.items()
            if alias
        }

    def matches_header(self, header: Sequence[str]) -> bool:
        return self.find_columns(header).keys() >= {*self.required}

    def score_header(self, header: Sequence[str]) -> tuple[int, ...]:
        return self.matches_header(header), len(self.find_columns(header))


@dataclass(frozen=True)
class _TextTable:
    """The rows of one file or sheet, as trimmed text."""

    label: str
    header: list[str]  # empty if no row matches, in which case `rows` has every row
    rows: list[tuple[str, list[str]]]  # each row's location for error messages, and its fields


_USER_COLUMN = _AliasMatcher(
    {"user": [*USER_NAMES.replace(";", "").split(), "id"]}, required=["user"]
)


def read_table(
    table: object,
    aliases: Mapping[str, Collection[str]],
    optional: Collection[str] = (),
    numeric: Collection[str] = (),
) -> pl.DataFrame:
    """Read columns from `table`: a CSV, Excel or Parquet file, or a polars, pandas or Arrow table.

    Args:
        aliases: The accepted names of each column, in order of preference, in lower case and
            without spaces or punctuation. The header is the row that has most of them.
        optional: The columns that may be missing, or have empty fields.
        numeric: The columns that hold numbers. The others are read as trimmed text.

    Returns:
        Those columns, and `row`: each row's location, for error messages.
    """
    required = [name for name in aliases if name not in optional]
    matcher = _AliasMatcher(aliases, required)
    sources = _read_tables(table, matcher, "tags")
    text_table = next((source for source in sources if matcher.matches_header(source.header)), None)
    if text_table is None:
        raise HashtagDBError(
            f"{sources[0].label} needs a header with the columns {' and '.join(required)}."
        )
    if not text_table.rows:
        raise HashtagDBError(f"{text_table.label} has a header but no rows.")

    column_indexes, records = matcher.find_columns(text_table.header), []
    for location, texts in text_table.rows:
        record = _parse_record(texts, column_indexes, len(text_table.header), required, location)
        record |= {name: _parse_number(record.get(name), name, location) for name in numeric}
        records.append(record | {"row": location})
    types = {name: pl.Float64 if name in numeric else pl.String for name in aliases}
    return pl.DataFrame(records, types | {"row": pl.String})


def read_users(path: Path) -> list[str]:
    """Return the ids or handles in `path`: one per line, or the user column of a table."""
    users = []
    for table in _read_tables(path, _USER_COLUMN, "exclude_users"):
        rows = [fields for _, fields in table.rows]
        user_indexes = _USER_COLUMN.find_columns(table.header).get("user")
        if not user_indexes and any(any(fields[1:]) for fields in rows):
            raise HashtagDBError(
                f"{table.label}, given in exclude_users, has several columns. Head the one with the"
                " users user_id or handle, or put one user on each line."
            )
        column = user_indexes[0] if user_indexes else 0
        users += [fields[column] for fields in rows if column < len(fields) and fields[column]]
    return users


def _read_tables(argument: object, matcher: _AliasMatcher, kind: str) -> list[_TextTable]:
    """Return one table per file or sheet in `argument`, without empty rows or repeated headers."""
    text_tables = []
    with tempfile.TemporaryDirectory(prefix="hashtagdb-") as temporary_directory:
        for source in inputs.expand_inputs(argument, kind, Path(temporary_directory)):
            with inputs.translate_read_errors(source.label):
                header, rows = _read_input(source, matcher)
            texts = [
                (f"{source.label}, row {line}", list(map(_format_field, row))) for line, row in rows
            ]
            data_rows = [
                (location, fields) for location, fields in texts if any(fields) and fields != header
            ]
            text_tables.append(_TextTable(source.label, header, data_rows))
    return text_tables


def _read_input(source: inputs.InputSource, matcher: _AliasMatcher) -> tuple[list[str], _Rows]:
    """Return the header of `source`, and its rows with their line numbers."""
    content, label = source.content, source.label
    if not isinstance(content, Path) or tables.is_parquet(content):
        with duckdb.connect() as cursor, tables.translate_parquet_errors(label):
            tables.register_input_table(cursor, content, label)
            rows = cursor.table("input_rows")
            return rows.columns, list(enumerate(rows.fetchall(), start=1))
    if source.sheet is None:
        return _read_text(TextFile.from_path(content, label, None), matcher)
    fields, header, header_row_number = workbooks.read_sheet(content, source.sheet, label, matcher)
    if not matcher.matches_header(header):
        header, header_row_number = [], 0
    return header, list(enumerate(fields[header_row_number:].rows(), start=header_row_number + 1))


def _read_text(file: TextFile, matcher: _AliasMatcher) -> tuple[list[str], _Rows]:
    text = b"".join(file.read_line_blocks()).decode()
    csv_dialect = dialect.detect_dialect(text, matcher)
    if not matcher.matches_header(csv_dialect.header):
        csv_dialect = dialect.CsvDialect([], csv_dialect.delimiter, 0)
    body = text.split("\n", csv_dialect.skipped_line_count)[-1]
    rows: _Rows = []
    for record in csv_recovery.split_records(io.StringIO(body), csv_dialect):
        if record.raw.strip(f" \t{csv_dialect.delimiter}") and not record.fields:
            raise HashtagDBError(f"{file.label}, row {record.line}: {record.parse_error}. Mend it.")
        rows.append((record.line, list(map(unescape_formula, record.fields))))
    return csv_dialect.header, rows


def _format_field(field: object) -> str:
    return "" if field is None else unicodedata.normalize("NFC", str(field).strip())


def _parse_record(
    texts: list[str],
    column_indexes: dict[str, list[int]],
    column_count: int,
    required: list[str],
    location: str,
) -> dict[str, Any]:
    """Return the values in `texts` by column name. Raise `HashtagDBError` for an invalid row."""
    if any(texts[column_count:]):
        raise HashtagDBError(
            f"{location}: more cells than headings. Quote a cell that has a comma."
        )
    record = {}
    for name, columns in column_indexes.items():
        values = {texts[i] for i in columns if i < len(texts)} - {""}
        if len(values) > 1:
            raise HashtagDBError(f"{location}: two columns are headed {name}. Keep one.")
        record[name] = next(iter(values), None)
        if name in required and record[name] is None:
            raise HashtagDBError(f"{location}: the {name} is empty. Fill it in, or remove the row.")
        if "\n" in (record[name] or ""):
            raise HashtagDBError(f"{location}: the {name} spans lines. Check its quotation marks.")
    return record


def _parse_number(text: str | None, name: str, location: str) -> float | None:
    """Parse `text`, or return None for a missing value.

    A comma is a decimal separator, unless it could be a thousands separator.
    """
    if text is None or text.lower() in _MISSING_NUMBERS:
        return None
    normalized_text = re.sub(r"^([+-]?\d+),(?!\d{3}$)(\d+)$", r"\1.\2", text.replace("−", "-"))
    with suppress(ValueError):
        if math.isfinite(value := float(normalized_text)):
            return value
    raise HashtagDBError(f"{location}: cannot read the {name} {text!r}. Write it as 4 or 4.5.")
