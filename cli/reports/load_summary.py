"""What a load understood and stored."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from hashtagdb.cli.terminal import print_message

_COUNTS = {
    "duplicates": "duplicates",
    "deleted": "deleted on the platform",
    "replaced": "taken out",
    "recovered": "found only inside reposts",
    "skipped": "other events skipped",
    "rejected": "rejected",
}


def print_load_summary(summary: pl.DataFrame, has_database_file: bool) -> None:
    for row in summary.iter_rows(named=True):
        for line in _format_summary(row):
            print_message(line)
        for note in row["notes"]:
            print_message(f"Note: {note}", "yellow")
        if row["rejected"]:
            print_message(_format_rejects(row, has_database_file), "yellow")


def _format_summary(row: dict[str, Any]) -> Iterator[str]:
    counts = [f"{row['added']:,} added"]
    counts += [f"{row[name]:,} {words}" for name, words in _COUNTS.items() if row[name]]
    yield f"{row['kind'].capitalize()}: {', '.join(counts)}"
    if not row["sources"]:
        return
    files = f"{row['sources']:,} files" if row["sources"] > 1 else "the file"
    understood = [f"Read {files} as {row['format']}"]
    if row["columns"]:
        understood[0] += f" ({row['columns']})"
    if row["timezone"]:
        understood.append(f"Time zone: {row['timezone']}")
    if row["direction"]:
        understood.append(f"Edges: {row['direction']}")
    yield f"  {'. '.join(understood)}."


def _format_rejects(row: dict[str, Any], has_database_file: bool) -> str:
    where = "The view `rejects` has them all."
    if not has_database_file:
        where = "To see them all, load the files into a database with `hashtagdb load`."
    return f"The first rejected row is {row['first_reject']}. {where}"
