"""Detects the header row and the delimiter of a delimited file."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hashtagdb.readers.headers import HeaderMatcher, clear_numeric_names

MAX_TITLE_LINES = 50
SPACES = " "  # as a delimiter: any run of spaces and tabs
_DELIMITERS = ",\t;|"
_SAMPLE_LINES = 2000
_COMMENT_PREFIXES = ("#", "%")
_NUMBERED_EDGE = rf"\s*\d+[\s{_DELIMITERS}]+\d"


@dataclass(frozen=True)
class CsvDialect:
    """The header, the delimiter and the start of the data rows in a delimited file."""

    header: list[str]
    delimiter: str
    skipped_line_count: int  # the number of lines above the first data row
    comments: str = ""
    is_edge_list: bool = False  # if so, comment lines may occur between rows


def detect_dialect(
    sample: str, matcher: HeaderMatcher, is_graph: bool = False, uses_column_numbers: bool = False
) -> CsvDialect:
    """Return the dialect of the file that starts with `sample`.

    The header is the line that `matcher` scores highest. An edge list (`is_graph`) may have none,
    and so may a file whose columns are selected by number (`uses_column_numbers`).
    """
    lines = [line[:100_000] for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]
    candidates = [
        CsvDialect(
            _split_line(line.lstrip("#% ") if is_graph else line, delimiter), delimiter, number
        )
        for number, line in enumerate(lines[:MAX_TITLE_LINES], start=1)
        if line.strip()
        for delimiter in _DELIMITERS + SPACES * is_graph
        if delimiter in line or delimiter == ","
    ]
    best_candidate = max(
        candidates,
        key=lambda each: (
            matcher.score_header(each.header)
            if each.delimiter != SPACES or matcher.matches_header(each.header)
            else (),
            len(each.header) > 1,
            -each.skipped_line_count,
        ),
        default=CsvDialect([], ",", 0),
    )
    has_header = matcher.matches_header(best_candidate.header)
    comment_prefixes = _COMMENT_PREFIXES if is_graph else ()
    top = lines[: best_candidate.skipped_line_count] if has_header else lines[:MAX_TITLE_LINES]
    comments = "\n".join(line for line in top if line.lstrip('"').startswith(comment_prefixes))
    if has_header and not comments and best_candidate.delimiter != SPACES:
        return _add_row_name_column(best_candidate, lines)

    skipped_line_count = (
        best_candidate.skipped_line_count
        if has_header
        else _count_title_lines(lines)
        if is_graph
        else 0
    )
    body = [
        line
        for line in lines[skipped_line_count:]
        if line.strip() and not line.startswith(comment_prefixes)
    ]
    delimiter = _detect_delimiter(body, is_graph)
    rows = [_split_line(line, delimiter) for line in body]
    if has_header and (not rows or len(rows[0]) == len(best_candidate.header)):
        return CsvDialect(best_candidate.header, delimiter, skipped_line_count, comments, is_graph)
    if rows and (uses_column_numbers or (is_graph and is_first_row_an_edge(rows, comments))):
        return CsvDialect(
            build_positional_header(rows[0]), delimiter, skipped_line_count, comments, is_graph
        )
    return replace(best_candidate, header=clear_numeric_names(best_candidate.header))


def build_positional_header(row: Sequence[str]) -> list[str]:
    """Return the column names "1", "2" and so on for a headerless `row`."""
    return [str(index + 1) for index in range(len(row))]


def _add_row_name_column(csv_dialect: CsvDialect, lines: list[str]) -> CsvDialect:
    """Prepend an unnamed column to the header if the rows are numbered, as by R's write.table."""
    first = _split_line("".join(lines[csv_dialect.skipped_line_count :][:1]), csv_dialect.delimiter)
    second = _split_line(
        "".join(lines[csv_dialect.skipped_line_count + 1 :][:1]), csv_dialect.delimiter
    )
    is_longer = len(first) == len(second) == len(csv_dialect.header) + 1
    if is_longer and (first[0], second[0]) == ("1", "2") and first[-1] and second[-1]:
        return replace(csv_dialect, header=["", *csv_dialect.header])
    return csv_dialect


def _count_title_lines(lines: list[str]) -> int:
    """Count the lines above the first numeric edge that are neither a header nor an edge."""
    top = lines[:MAX_TITLE_LINES]
    first = next((n for n, line in enumerate(top) if re.match(_NUMBERED_EDGE, line)), 0)
    delimiter = _detect_delimiter(top[first:], allows_spaces=False)

    def is_title(line: str) -> bool:
        words = [field for field in _split_line(line, delimiter) if field]
        return not words or (len(words) == 1 and not words[0].isdecimal())

    follows_blank_line = not top[first - 1].strip(f" {_DELIMITERS}")
    has_delimiter = delimiter in top[first]
    return first if follows_blank_line or (has_delimiter and all(map(is_title, top[:first]))) else 0


def _split_line(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        line = " ".join(line.partition("{")[0].split())
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [field.strip() for field in fields]


def _detect_delimiter(lines: list[str], allows_spaces: bool) -> str:
    first = lines[0].partition("{")[0] if lines else ""
    if allows_spaces and re.fullmatch(r"[\d\s.+-]*", first):
        return SPACES
    best = max(_DELIMITERS, key=lambda delimiter: len(_split_line(first, delimiter)))
    return SPACES if allows_spaces and best not in first else best


def is_first_row_an_edge(rows: list[list[str]], comments: str = "") -> bool:
    """Return whether `rows[0]` is an edge, and not an unknown header or a numbered row."""
    first_fields = [row[0] for row in rows]
    is_numbered = any(first_fields == [str(n) for n in range(s, s + len(rows))] for s in (0, 1))
    if is_numbered and len(rows) > 2 and sum(map(bool, rows[0])) > 2 and not comments:
        return False
    endpoints = rows[0][:2]
    later_endpoints = {name for row in rows[1:] for name in row[:2]}
    are_ids = all(re.fullmatch(r"\d+(\.0)?|\S+@\S+|did:\S+", name) for name in endpoints)
    return are_ids or (
        all(endpoints) and not later_endpoints.isdisjoint(endpoints) and endpoints not in rows[1:]
    )
