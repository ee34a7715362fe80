"""The result of every reader: the temporary relation `source_rows`, described by a `Source`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import polars as pl

from hashtagdb.errors import HashtagDBError

REJECT_SCHEMA = pl.Schema({"line": pl.Int64, "reason": pl.String, "raw": pl.String})


class NothingToReadError(HashtagDBError):
    """An input is empty or is an unrelated sheet. If other inputs have rows, it is skipped."""


@dataclass(frozen=True)
class Field:
    """A column of a source, and the SQL that reads it from `source_rows`."""

    name: str
    expression: str
    type: str = "VARCHAR"


@dataclass(frozen=True)
class Source:
    """Describes `source_rows`, whose columns are c0, c1 and so on, or `line` and `raw` for JSON."""

    container: str
    header: list[str]  # in JSON, the paths in the first records
    is_json: bool = False
    comments: str = ""
    encoding: str | None = None
    # Rows that could not be parsed, and so are not in `source_rows`.
    malformed: pl.DataFrame = field(default_factory=REJECT_SCHEMA.to_frame)
    # Maps 0-based row indexes of a tabular `source_rows` to line numbers of the input.
    get_line_numbers: Callable[[pl.Series], pl.Series] = lambda indexes: indexes + 1


def build_column_names(header: Sequence[str]) -> list[str]:
    """Return the column names of `source_rows` for `header`."""
    return [f"c{index}" for index in range(len(header))]
