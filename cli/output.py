"""Where a result goes, and in which format."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import polars as pl
import polars.selectors as cs
from rich.console import Console, RenderableType

from hashtagdb import Database, HashtagDBError
from hashtagdb.cli.reports import tables
from hashtagdb.cli.terminal import escape_lines
from hashtagdb.engine.output_files import replace_atomically, require_not_source, require_writable
from hashtagdb.formulas import escape_formulas
from hashtagdb.out_of_range_dates import format_out_of_range_dates

_SUFFIXES = {
    ".csv": "csv",
    ".json": "json",
    ".md": "markdown",
    ".parquet": "parquet",
    ".txt": "table",
}

Renderer = Callable[[pl.DataFrame], RenderableType]


@dataclass(frozen=True)
class Destination:
    format: str
    path: Path | None

    @classmethod
    def from_options(
        cls, format: str | None, path: Path | None, inputs: Iterable[str | Path | None]
    ) -> Destination:
        """Refuse a bad destination before the work, not after it."""
        if path is None:
            return cls(format or "table", None)
        implied = _SUFFIXES.get(path.suffix.lower())
        if not (format or implied):
            raise HashtagDBError(
                f"Cannot tell the format of {path}. End its name in .csv, .json, .md or .parquet,"
                " or give --format."
            )
        if format and implied == "parquet":
            raise HashtagDBError(f"{path} would not be Parquet with --format {format}. Drop one.")
        require_writable(path)
        if path.is_file() and any(_includes_path(each, path) for each in inputs):
            raise HashtagDBError(f"--output would overwrite {path}. Choose another name.")
        return cls(str(format or implied), path)

    def require_not_source(self, db: Database) -> None:
        """Raise `HashtagDBError` if `path` is a file that was loaded into `db`."""
        if self.path is not None:
            require_not_source(self.path, db.is_source)

    def write(self, rows: pl.DataFrame, render: Renderer | None = None) -> None:
        if self.path is None:
            self._write_text(rows, render, sys.stdout)
            sys.stdout.flush()
        elif self.path.exists() and not self.path.is_file():  # a pipe or a device
            self._write_file(rows, render, self.path)
        else:
            with replace_atomically(self.path) as temporary_path:
                self._write_file(rows, render, temporary_path)

    def _write_file(self, rows: pl.DataFrame, render: Renderer | None, path: Path) -> None:
        if self.format == "parquet":
            try:
                rows.write_parquet(path)
            except pl.exceptions.PolarsError as error:  # which wraps a failed write
                raise HashtagDBError(f"Cannot write {self.path}: {error}") from error
            return
        with path.open("w", encoding="utf-8", newline="") as file:
            self._write_text(rows, render, file)

    def _write_text(self, rows: pl.DataFrame, render: Renderer | None, file: TextIO) -> None:
        rows = format_out_of_range_dates(rows)
        if self.format == "table":
            console = Console(file=file)
            console.print(render(rows) if render else tables.render_table(rows, console.width))
            return
        if rows.schema.get("median_delay") == pl.Duration:  # in seconds, as in SQL
            seconds = pl.col("median_delay").dt.total_seconds(fractional=True)
            rows = rows.with_columns(seconds.round(6))  # else 5776.76 is 5776.759999999999
        text = {"csv": _format_csv, "json": _format_json, "markdown": _format_markdown}[
            self.format
        ](rows)
        file.write(escape_lines(text) if file.isatty() else text)


def _includes_path(given: str | Path | None, path: Path) -> bool:
    """Return whether the input `given`, a file, directory or glob, includes the file `path`."""
    if given is None:
        return False
    try:
        pattern, path = Path(given).expanduser().resolve(), path.resolve()
        # A directory's Markdown files are not read as data.
        candidates = [path] if path.suffix.lower() == ".md" else [path, *path.parents]
        if pattern.exists():
            return any(map(pattern.samefile, candidates))
        return any(candidate.full_match(pattern) for candidate in candidates)
    except OSError, RuntimeError, ValueError:  # it cannot be a file's name
        return False


def _convert_to_text(rows: pl.DataFrame, is_chosen: Callable[[pl.DataType], bool]) -> pl.DataFrame:
    """Convert to text the columns whose type a text format cannot represent."""

    def format_value(value: object) -> str | None:
        if isinstance(value, list | dict):
            return json.dumps(value, ensure_ascii=False, default=str)
        return value.hex() if isinstance(value, bytes) else None if value is None else str(value)

    return rows.with_columns(
        pl.Series(column.name, list(map(format_value, column.to_list())), pl.String)
        for column in rows
        if is_chosen(column.dtype)
    )


def _format_csv(rows: pl.DataFrame) -> str:
    rows = _convert_to_text(
        rows, lambda t: t.is_nested() or t in (pl.Binary, pl.Duration, pl.Categorical, pl.Enum)
    )
    # A pivot makes headings of users' text.
    headings = escape_formulas(pl.DataFrame([rows.columns], orient="row")).write_csv(
        include_header=False
    )
    return headings + escape_formulas(rows).write_csv(include_header=False)


def _format_json(rows: pl.DataFrame) -> str:
    """Decimals, which DuckDB's sums are, stay numbers. What JSON has no form for becomes text."""
    rows = rows.with_columns(
        column.cast(pl.Float64 if column.dtype.scale else pl.Int128)  # type: ignore[attr-defined]
        for column in rows.select(cs.decimal())
    )
    return _convert_to_text(rows, _lacks_json_form).write_json() + "\n"


def _lacks_json_form(dtype: pl.DataType) -> bool:
    return re.search(r"Binary|Map\((?!String)", repr(dtype)) is not None


def _format_markdown(rows: pl.DataFrame) -> str:
    def format_row(values: Iterable[object]) -> str:
        cells = (tables.render_value(value).plain.replace("\n", " ") for value in values)
        # An underscore inside a word is no markup, and tags are full of them.
        escaped = (re.sub(r"([\\`*\[\]<>|~&$]|\b_+|_+\b)", r"\\\1", each) for each in cells)
        return f"| {' | '.join(escaped)} |\n"

    rule = "|" + "".join(" ---: |" if t.is_numeric() else " --- |" for t in rows.dtypes) + "\n"
    return format_row(rows.columns) + rule + "".join(map(format_row, rows.iter_rows()))
