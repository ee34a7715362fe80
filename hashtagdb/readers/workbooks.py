"""Reads Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import polars as pl
lazy import fastexcel

from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.readers import dialect
from hashtagdb.readers.headers import ExpectedColumns, HeaderMatcher, clear_numeric_names
from hashtagdb.readers.sources import NothingToReadError, Source, build_column_names

XLS_MAGIC_BYTES = b"\xd0\xcf\x11\xe0"


def is_workbook_archive(zip_members: list[str]) -> bool:
    """Return whether a zip file with the member names `zip_members` is a workbook."""
    return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(zip_members)


def list_sheet_names(path: Path, label: str) -> list[str]:
    with _open_workbook(path, label) as workbook:
        return workbook.sheet_names


def read_sheet(
    path: Path, sheet: str, label: str, matcher: HeaderMatcher
) -> tuple[pl.DataFrame, list[str], int]:
    """Return the cells of `sheet` as text, its most likely header, and the header's row number."""
    with _open_workbook(path, label) as workbook:
        cells = _read_cells(workbook, sheet)
    top = _get_top_rows(cells)
    header = max(top, key=lambda row: (matcher.score_header(row), sum(map(bool, row))))
    return cells, header, top.index(header) + 1


def open_sheet(
    session: Session, path: Path, sheet: str, label: str, matcher: ExpectedColumns
) -> Source:
    """Define the view `source_rows` over `sheet`. Raise `NothingToReadError` if it is unrelated."""
    cells, header, header_row_number = read_sheet(path, sheet, label, matcher)
    if not matcher.matches_header(header):
        top = _get_top_rows(cells)
        is_edge_list = matcher.kind == "follows" and dialect.is_first_row_an_edge(top)
        if cells.is_empty() or not (matcher.uses_column_numbers or is_edge_list):
            raise NothingToReadError(
                matcher.describe_missing_column(clear_numeric_names(header), label)
            )
        header, header_row_number = dialect.build_positional_header(top[0]), 0
    cells.columns = build_column_names(header)
    session.register_table("source_fields", cells[header_row_number:])
    session.execute("create or replace temp view source_rows as from source_fields")
    return Source(
        "a workbook", header, get_line_numbers=lambda indexes: indexes + header_row_number + 1
    )


def _get_top_rows(cells: pl.DataFrame) -> list[list[str]]:
    top = cells.head(dialect.MAX_TITLE_LINES).rows()
    return [[(cell or "").strip() for cell in row] for row in top] or [[""]]


@contextmanager
def _open_workbook(path: Path, label: str) -> Iterator[fastexcel.ExcelReader]:
    try:
        yield fastexcel.read_excel(path.read_bytes())
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise HashtagDBError(f"Cannot read {label} ({cause}). Save it as CSV.") from error


def _read_cells(workbook: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    def read_as_type(dtype: Literal["string", "boolean"]) -> pl.DataFrame:
        return workbook.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype).to_polars()

    # Remove the midnight suffix of a date, and Excel's epoch date from a time of day.
    cells = read_as_type("string").select(
        pl.all().str.replace(r"^1899-12-3[01] (\d\d:\d\d:\d\d)|^([\d-]{10}) 00:00:00$", "${1}${2}")
    )
    long_number_columns = [
        column.name for column in cells if column.str.contains(r"^\d{17,}$").any()
    ]
    if not long_number_columns:
        return cells
    # A number of 17 or more digits has lost precision. Float notation marks it as rounded.
    # Only numeric cells convert to Boolean, which distinguishes them from digits stored as text.
    numbers = read_as_type("boolean")
    return cells.with_columns(
        pl.when(numbers[name].is_not_null() & (pl.col(name).str.len_bytes() >= 17))
        .then(pl.coalesce(pl.col(name).cast(pl.Float64, strict=False).cast(pl.String), name))
        .otherwise(name)
        .alias(name)
        for name in long_number_columns
    )
