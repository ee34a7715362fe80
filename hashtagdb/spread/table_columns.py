"""The columns of the ranking table, which the terminal and the report share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import polars as pl

from hashtagdb.spread import formatting

Row = Mapping[str, Any]


@dataclass(frozen=True)
class TableColumn:
    """A numeric column of the ranking table.

    Attributes:
        name: The result column that it shows and is sorted by.
        heading: Its heading. Without a trailing " %", it is the key in `formatting.describe_terms`.
        format_cell: Returns the text for a row whose value is not null.
    """

    name: str
    heading: str
    format_cell: Callable[[Row], str]

    def format_row(self, row: Row) -> str:
        return "" if row[self.name] is None else self.format_cell(row)


def select_columns(rows: pl.DataFrame, settings: Row) -> list[TableColumn]:
    """Return the columns that have a value in at least one of `rows`, in display order."""

    def format_median_delay(row: Row) -> str:
        delay = row["median_delay"]
        seconds = delay.total_seconds() if isinstance(delay, timedelta) else delay
        return formatting.format_delay(seconds, settings)

    columns = [
        TableColumn("rho", "ρ %", lambda row: formatting.format_percentage(row["rho"])),
        TableColumn("rho_low", "95% range", formatting.format_rho_range),
        TableColumn(
            "network_share", "net", lambda row: formatting.format_share(row["network_share"])
        ),
        TableColumn(
            "repost_share", "reposts", lambda row: formatting.format_share(row["repost_share"])
        ),
        TableColumn("median_delay", "delay", format_median_delay),
        TableColumn("reproduction_number", "R", "{0[reproduction_number]:.2f}".format),
        TableColumn("epsilon", "ε %", lambda row: formatting.format_percentage(row["epsilon"])),
        TableColumn("users", "users", "{0[users]:,}".format),
        TableColumn("posts", "posts", "{0[posts]:,}".format),
    ]
    return [column for column in columns if rows[column.name].count()]


def describe_columns(headings: list[str], settings: Row) -> dict[str, str]:
    """Return the glossary entries of `headings`, in the same order."""
    glossary = formatting.describe_terms(settings)
    terms = (heading.removesuffix(" %") for heading in headings)
    return {term: glossary[term] for term in terms if term in glossary}
