"""Reads CSV, TSV and edge list files."""

import csv
import glob
import re
from collections.abc import Iterator
from pathlib import Path

import duckdb
import polars as pl

from hashtagdb import sql
from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.formulas import ESCAPED_FORMULA_PATTERN
from hashtagdb.readers import csv_recovery, dialect, limits
from hashtagdb.readers.dialect import SPACES, CsvDialect
from hashtagdb.readers.headers import ExpectedColumns
from hashtagdb.readers.sources import REJECT_SCHEMA, Source, build_column_names
from hashtagdb.readers.text import PRESERVE_INVALID_BYTES, TextFile

# Graph formats with lines that would be misparsed as edges.
_UNSUPPORTED_GRAPH_PATTERN = (
    r"(?i)\s*(%+MatrixMarket|(%.*\n\s*)*\*(vertices|network)|(creator .*\s)?graph\s+\[|<\?xml)"
)


def open_delimited(
    session: Session,
    file: TextFile,
    sample: str,
    temporary_directory: Path,
    matcher: ExpectedColumns,
) -> Source:
    """Define the view `source_rows` over `file`, whose first block is `sample`.

    DuckDB reads a well-formed file. Only a file with malformed records is parsed in Python.
    """
    if matcher.kind == "follows" and re.match(_UNSUPPORTED_GRAPH_PATTERN, sample):
        raise HashtagDBError(
            f"{file.label} is a Pajek, Matrix Market, GML or XML graph. Export it as a list of"
            " edges, one a line."
        )
    csv_dialect = dialect.detect_dialect(
        sample, matcher, matcher.kind == "follows", matcher.uses_column_numbers
    )
    if "\ufffd" in sample and not (
        matcher.matches_header(csv_dialect.header) or csv_dialect.is_edge_list
    ):
        raise file.build_decoding_error()
    # DuckDB reads a copy, because mixed line endings make it drop rows silently.
    body = temporary_directory / "body.csv"
    with body.open("wb") as output:
        for block in _read_body_blocks(file, csv_dialect):
            session.engine.stop_if_cancelled()
            output.write(block)

    def read_records() -> Iterator[csv_recovery.Record]:
        with body.open(encoding="utf-8", errors=PRESERVE_INVALID_BYTES, newline="\n") as lines:
            for record in csv_recovery.split_records(lines, csv_dialect):
                session.engine.stop_if_cancelled()
                yield record

    def get_line_numbers(indexes: pl.Series) -> pl.Series:
        return pl.Series(each.line for each in read_records() if not each.parse_error).gather(
            indexes
        )

    malformed = []
    if not _try_strict_read(session, body, csv_dialect):
        repaired_path = temporary_directory / "mended.csv"
        with repaired_path.open("w", encoding="utf-8", newline="") as text:
            writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
            for record in read_records():
                if not record.parse_error:
                    writer.writerow(record.fields)
                elif record.raw.strip(f" \t{csv_dialect.delimiter}"):
                    malformed.append((record.line, record.parse_error, record.raw))
        _read_csv(session, repaired_path, ",", csv_dialect.header)
    session.execute("set variable escaped_formula_pattern = $text", text=ESCAPED_FORMULA_PATTERN)
    column_list = ", ".join(build_column_names(csv_dialect.header))
    session.execute(
        f"create or replace temp view source_rows ({column_list}) as"
        f"\n{sql.read('load/unescaped_fields')}"
    )
    return Source(
        "an edge list"
        if csv_dialect.is_edge_list
        else "TSV"
        if csv_dialect.delimiter == "\t"
        else "CSV",
        csv_dialect.header,
        comments=csv_dialect.comments,
        encoding=file.encoding,
        malformed=pl.DataFrame(malformed, REJECT_SCHEMA, orient="row"),
        get_line_numbers=get_line_numbers,
    )


def _read_body_blocks(file: TextFile, csv_dialect: CsvDialect) -> Iterator[bytes]:
    """Yield the blocks below the header, without comments and with normalized space delimiters."""
    for block_index, block in enumerate(file.read_line_blocks(PRESERVE_INVALID_BYTES)):
        if block_index == 0:
            block = block.split(b"\n", csv_dialect.skipped_line_count)[-1]
        # Keep the newline of each comment, to preserve line numbers.
        if csv_dialect.is_edge_list and (b"#" in block or b"%" in block):
            block = re.sub(rb"(?m)^[#%].*", b"", block)
        if csv_dialect.delimiter == SPACES:
            if b"{" in block:  # the attributes that NetworkX writes
                block = re.sub(rb"\{.*", b"", block)
            block = block.replace(b"\t", b" ")
            while b"  " in block:
                block = block.replace(b"  ", b" ")
            block = block.replace(b" \n", b"\n").replace(b"\n ", b"\n").lstrip(b" ")
        yield block


def _try_strict_read(session: Session, body: Path, csv_dialect: CsvDialect) -> bool:
    """Read `body` with DuckDB. Return False if a record is malformed or may be misparsed."""
    try:
        _read_csv(session, body, csv_dialect.delimiter, csv_dialect.header)
    except duckdb.InvalidInputException:
        return False
    merged_row = session.fetch_row(
        "load/misparsed_record",
        delimiter=csv_dialect.delimiter,
        time_pattern=csv_recovery.TIME_PATTERN,
    )
    return not merged_row


def _read_csv(session: Session, path: Path, delimiter: str, header: list[str]) -> None:
    session.materialize_relation(
        "load/source_fields",
        path=glob.escape(str(path)),
        delimiter=delimiter,
        columns=dict.fromkeys(build_column_names(header), "varchar"),
        max_line_bytes=limits.MAX_LINE_BYTES,
    )
