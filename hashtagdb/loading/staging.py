"""Reads one input into the staging tables, and separates its invalid rows."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from hashtagdb import hashtags, sql
from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.loading import formats, mapping, timestamps
from hashtagdb.loading.columns import ColumnMatcher
from hashtagdb.loading.source_registry import SourceEntry, SourceRegistry
from hashtagdb.readers import inputs, json_records, tables, x_archive
from hashtagdb.readers.csv_recovery import INVALID_UTF8_REASON
from hashtagdb.readers.delimited import open_delimited
from hashtagdb.readers.inputs import InputSource
from hashtagdb.readers.sources import NothingToReadError, Source
from hashtagdb.readers.text import ENCODING_HINT, TextFile
from hashtagdb.readers.workbooks import open_sheet


@dataclass(frozen=True)
class StagedInput:
    """The detected format and the row counts of one input."""

    label: str
    format: str
    encoding: str | None
    columns: str
    timezone: str | None
    rows: int
    valid_count: int  # posts or edges, including duplicates
    mutual_count: int
    recovered: int
    skipped: int
    rejected: int
    first_reject: str | None


def stage_input(
    session: Session,
    input_source: InputSource,
    matcher: ColumnMatcher,
    registry: SourceRegistry,
    temporary_directory: Path,
) -> StagedInput:
    """Add `input_source` to `staged_posts` or `staged_follows`, unless it is stored unchanged."""
    kind, options, label = matcher.kind, matcher.options, input_source.label
    with (
        inputs.translate_read_errors(label),
        _open_source(session, input_source, matcher, temporary_directory) as source,
    ):
        format = formats.detect_format(kind, source.header, source.is_json, source.comments)
        owner = matcher.owner
        if format and "archive_owner" in format.query:
            owner = x_archive.read_companions(session, input_source.content, label)
        if isinstance(input_source.content, Path):
            content = inputs.compute_fingerprint(input_source.content)
        else:
            content = tables.compute_frame_fingerprint(session)
        # Identical files are different sources if their owner or their sheet differs.
        fingerprint = ":".join(filter(None, (content, input_source.sheet, owner)))
        source_path = input_source.source_path or fingerprint
        source_id = registry.next_source_id
        session.execute("set variable source_id = $key", key=source_id)
        session.execute("set variable comments = $comments", comments=source.comments)

        mapped = mapping.define_mapping(session, source, format, matcher, label)
        zone = options.timezone or (format and format.timezone) or timestamps.UTC
        zone = timestamps.configure_time_parsing(
            session, zone, options.time_format, mapped.has_fixed_times, label
        )
        session.execute(f"insert into staged_{kind} by name\n{sql.read(f'load/checked_{kind}')}")
        counts = session.fetch_row(f"load/counted_{kind}")
        rejects = _fetch_rejects(session, kind, source, counts["rejected"])
    rows = counts["rows"] + len(source.malformed)
    if len(rejects) > (0 if options.strict else rows - len(rejects)):
        raise _build_reject_error(rejects, rows, label, mapped.columns)
    if counts["unusable"]:
        session.execute_file(f"load/filter_invalid_{kind}")

    recovered, digest = 0, counts["digest"]
    if kind == "posts":
        if counts["enclosing"]:
            recovered = session.execute_write("load/add_originals")
        style = options.hashtag_style or (format and format.hashtag_style) or "twitter"
        digest += _stage_tags(session, style, options.tag_separator, mapped, counts, label)
    name = format.name if format else source.container
    uses_period_numbers = options.time_format == timestamps.PERIOD if counts["timed"] else None
    reader_options = json.dumps(options.get_reader_options(kind))
    entry = SourceEntry(
        source_id,
        kind,
        label,
        source_path,
        fingerprint,
        reader_options,
        name,
        digest,
        uses_period_numbers,
    )
    if registry.register_source(entry, has_rejects=not rejects.is_empty()):
        if len(rejects):
            session.register_table(
                "new_rejects", rejects.with_columns(file=pl.lit(label), source_id=source_id)
            )
            session.execute("insert into staged_rejects by name from new_rejects")
    else:
        session.execute_file("load/unstage")
    return StagedInput(
        label=label,
        format=name,
        encoding=source.encoding,
        columns=", ".join(f"{role}={column}" for role, column in mapped.columns.items()),
        timezone=zone if counts["timed"] and not uses_period_numbers else None,
        rows=rows,
        valid_count=counts["usable"] + counts["mutual"] + recovered,
        mutual_count=counts["mutual"],
        recovered=recovered,
        skipped=counts["skipped"],
        rejected=len(rejects),
        first_reject="{}, line {}: {}".format(label, *rejects.row(0)) if len(rejects) else None,
    )


@contextmanager
def _open_source(
    session: Session, input_source: InputSource, matcher: ColumnMatcher, temporary_directory: Path
) -> Iterator[Source]:
    """Define `source_rows` with the reader that suits the input's content, not its file name."""
    content, label = input_source.content, input_source.label
    if not isinstance(content, Path):
        yield tables.open_table(session, content, label, matcher)
    elif input_source.sheet is not None:
        yield open_sheet(session, content, input_source.sheet, label, matcher)
    elif tables.is_parquet(content):
        with tables.translate_parquet_errors(label):
            yield tables.open_table(session, content, label, matcher)
    else:
        file = TextFile.from_path(content, label, matcher.options.encoding)
        start = file.read_sample()
        if not start.strip():
            raise NothingToReadError(f"{label} is empty. It needs at least one row.")
        if json_records.is_json(start):
            with json_records.open_json(
                session, file, start, temporary_directory, matcher
            ) as source:
                yield source
        else:
            yield open_delimited(session, file, start, temporary_directory, matcher)
    session.execute_file("load/close_source")


def _fetch_rejects(
    session: Session, kind: str, source: Source, rejected_count: int
) -> pl.DataFrame:
    """Return the line number, reason and raw text of each rejected row of `source`."""
    if not rejected_count:
        return source.malformed
    session.execute(
        "create or replace temp view checked_rows as select rowid as staged_row, line, reason, raw"
        f" from staged_{kind} where source_id = getvariable('source_id')"
    )
    if source.is_json:
        return session.fetch_frame("load/unreadable_records")
    invalid_rows = session.fetch_frame("load/unreadable_rows")
    numbered = invalid_rows.select(
        source.get_line_numbers(invalid_rows["position"]).alias("line"), "reason", "raw"
    )
    return pl.concat([source.malformed, numbered]).sort("line")


def _build_reject_error(
    rejects: pl.DataFrame, rows: int, label: str, columns: dict[str, str]
) -> Exception:
    """Return the error for an input with too many `rejects`, with a hint for the first one."""
    line, reason, _ = rejects.row(0)
    hint = "Mend the file."
    if "read the time" in reason:
        option = "--since-column" if "followee" in columns else "--time-column"
        hint = (
            f"Name the time's column with {option}, or its pattern with --time-format, which"
            " also takes period (1, 2, 3) and excel (a spreadsheet's day numbers)."
        )
    elif reason == INVALID_UTF8_REASON:
        hint = ENCODING_HINT
    elif "rounded" in reason:
        column = columns.get("user", "ids")
        hint = f"Export it again with the column {column} as text, or name a column of handles."
    return HashtagDBError(
        f"{len(rejects):,} of the {rows:,} rows of {label} cannot be read, so nothing was loaded."
        f" The first is on line {line}: {reason}. {hint}"
    )


def _stage_tags(
    session: Session,
    style: str,
    separator: str | None,
    mapped: mapping.ColumnMapping,
    counts: dict[str, Any],
    label: str,
) -> str:
    """Add the source's raw tags to `staged_raw_tags`, and return their digest."""
    if style == "verbatim" and not (mapped.has_tag_column or counts["listing"]):
        raise HashtagDBError(
            f"{label} has no tag column to take verbatim tags from. Name one with --tag-column."
        )
    if counts["listing"]:
        session.execute_file("load/stage_listed_tags")
    if counts["with_tag_cell"]:
        session.execute_file(
            "load/stage_column_tags",
            style=style,
            separator=separator,
            **hashtags.TAG_FIELD_PATTERNS,
        )
    if style != "verbatim" and counts["with_unlisted_text"]:
        candidate, hashtag = hashtags.TEXT_PATTERNS[style]
        session.execute_file(
            "load/stage_text_tags", candidate_pattern=candidate, hashtag_pattern=hashtag
        )
    return f":{session.query_count(sql.read('load/raw_tag_digest'))}"
