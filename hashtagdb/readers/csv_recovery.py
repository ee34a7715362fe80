"""A record-level parser for delimited files with malformed quoting or wrong field counts.

A malformed record invalidates only its own line. CSV libraries apply one quoting rule to the entire
file, so an unmatched quotation mark merges the following rows into one field.
"""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from hashtagdb.readers.dialect import CsvDialect

# Matches the start of a timestamp field. sql/load/misparsed_record.sql applies the same test.
TIME_PATTERN = r'[ "]*(?:[A-Za-z]{3,9},? ){0,2}\d+(?:\d{7}|[-/.:]\d+[-/.:]\d|,? \w{2,9}[ :]\d\d)'
INVALID_UTF8_REASON = "it has bytes that are not UTF-8"
_MAX_RECORD_LINES = 2000
# Inside quotation marks: the standard rule, and backslashes as in SQL dumps.
_ESCAPES = ((r'(?:[^"]|"")*+', r'"(")'), (r'(?:[^"\\]|\\.)*+', r'\\(["\\])'))


class Record(NamedTuple):
    line: int
    raw: str
    fields: list[str]  # empty if the quoting cannot be parsed
    parse_error: str | None


def split_records(file: Iterator[str], csv_dialect: CsvDialect) -> Iterator[Record]:
    """Yield the records in `file`, an iterator over the lines below the header."""
    splitter = _Splitter(csv_dialect.delimiter, len(csv_dialect.header))
    lookahead: deque[str] = deque()

    def peek_line(offset: int) -> str | None:
        while len(lookahead) <= offset and (line := next(file, None)) is not None:
            lookahead.append(line.removesuffix("\n"))
        return lookahead[offset] if offset < min(len(lookahead), _MAX_RECORD_LINES) else None

    line_number = csv_dialect.skipped_line_count + 1
    while (first := peek_line(0)) is not None:
        lines = [first]
        while splitter.has_open_quote(lines) and (following := peek_line(len(lines))) is not None:
            lines.append(following)
            while '"' not in lines[-1] and (following := peek_line(len(lines))) is not None:
                lines.append(following)
        fields = splitter.split_strictly("\n".join(lines))
        if fields is None or splitter.are_separate_rows(lines):
            lines = [first]
            fields = splitter.split_leniently(first)
        # DuckDB keeps the empty lines of a file with one column, and row indexes must match.
        if first or splitter.column_count == 1:
            raw = "\n".join(lines)
            escaped_text = raw.encode(errors="backslashreplace").decode()
            parse_error = (
                splitter.get_parse_error(fields) if escaped_text == raw else INVALID_UTF8_REASON
            )
            yield Record(line_number, escaped_text, fields or [], parse_error)
        for _ in lines:
            lookahead.popleft()
        line_number += len(lines)


class _Splitter:
    """Splits records of `column_count` fields, under several quoting rules."""

    def __init__(self, delimiter: str, column_count: int) -> None:
        self.delimiter, self.column_count = delimiter, column_count
        separator = re.escape(delimiter)
        padding = "" if delimiter == " " else " *"
        unquoted = rf'(?!{padding}")[^{separator}\n]*'
        self._strict_patterns = [
            (
                re.compile(
                    rf'(?:{padding}"({inside})"{padding}|({unquoted})){separator}',
                    re.DOTALL,
                ),
                escape,
            )
            for inside, escape in _ESCAPES
        ]
        self._open_quote_patterns = [
            re.compile(
                rf'(?:(?:{padding}"{inside}"{padding}|{unquoted}){separator})*+{padding}"{inside}',
                re.DOTALL,
            )
            for inside, _ in _ESCAPES
        ]
        # The first pattern allows unescaped quotation marks in a quoted field. The second treats
        # an opening quotation mark as text, but only in a field with a space or a #.
        quoted_words = rf'{padding}"[^{separator}]*[ #][^{separator}]*'
        self._lenient_patterns = [
            re.compile(rf'(?:{padding}"(.*?)"{padding}|({unquoted})){separator}'),
            re.compile(rf'(?:{padding}"([^"]*)"{padding}|({unquoted}|{quoted_words})){separator}'),
        ]
        self._time_pattern = re.compile(f"(?:^|{separator}){TIME_PATTERN}")

    def has_open_quote(self, lines: list[str]) -> bool:
        """Return whether `lines` end inside a quoted field."""
        if '"' not in lines[-1]:
            return False
        text = "\n".join(lines)
        return self.split_strictly(text) is None and any(
            p.fullmatch(text) for p in self._open_quote_patterns
        )

    def split_strictly(self, text: str) -> list[str] | None:
        """Return the fields of `text`, or None if its quoting matches no escaping rule."""
        if '"' not in text:
            return self._trim_trailing_fields(text.split(self.delimiter))
        candidates = (
            self._match_fields(text, pattern, escape) for pattern, escape in self._strict_patterns
        )
        return next(
            (fields for fields in candidates if fields and len(fields) == self.column_count), None
        )

    def split_leniently(self, line: str) -> list[str] | None:
        """Return the fields of `line`, allowing unescaped quotation marks, or None on failure."""
        candidates = [
            self._match_fields(line, pattern, r'"(")') for pattern in self._lenient_patterns
        ]
        return min(
            filter(None, candidates), key=lambda c: len(c) != self.column_count, default=None
        )

    def are_separate_rows(self, lines: list[str]) -> bool:
        """Return whether `lines` are rows joined by unmatched quotes, not a single record."""
        full = (line for line in lines if line.count(self.delimiter) >= self.column_count - 1)
        return len(lines) > 1 and sum(bool(self._time_pattern.search(line)) for line in full) > 1

    def get_parse_error(self, fields: list[str] | None) -> str | None:
        """Return the reject reason for `fields`, or None if they form a valid row."""
        if fields is None:
            return "a quotation mark is out of place"
        if len(fields) == self.column_count:
            return None
        return (
            f"it has {'fewer' if len(fields) < self.column_count else 'more'} cells than the header"
        )

    def _match_fields(self, text: str, pattern: re.Pattern[str], escape: str) -> list[str] | None:
        fields, position, text = [], 0, text + self.delimiter
        while position < len(text):
            if not (field := pattern.match(text, position)):
                return None
            fields.append(field[2] if field[1] is None else re.sub(escape, r"\1", field[1]))
            position = field.end()
        return self._trim_trailing_fields(fields)

    def _trim_trailing_fields(self, fields: list[str]) -> list[str]:
        """Remove the fields beyond `column_count` if all of them are blank."""
        return (
            fields
            if any(map(str.strip, fields[self.column_count :]))
            else fields[: self.column_count]
        )
