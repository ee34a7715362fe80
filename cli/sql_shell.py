"""The command `sql`: one query, or a REPL."""

import os
import re
import sys
from pathlib import Path

import polars as pl

from hashtagdb import Database, HashtagDBError
from hashtagdb.cli import prompt
from hashtagdb.cli.invocation import ResourceLimits, open_existing_database
from hashtagdb.cli.output import Destination
from hashtagdb.cli.terminal import bar, print_message


def list_possible_paths(query: str, parameters: list[str] | None) -> list[str]:
    """Return the words of `query` and the `parameters` that may name an input file."""
    words = ["".join(word) for word in re.findall(r"'([^']+)'|\"([^\"]+)\"|([\w./-]+)", query)]
    # A word such as / or . names a directory only by coincidence.
    return [word for word in (*words, *(parameters or ())) if not os.path.isdir(word)]  # noqa: PTH112


def run_query(
    database: Path,
    query: str,
    parameters: list[str] | None,
    destination: Destination,
    limits: ResourceLimits,
) -> None:
    with open_existing_database(database, limits) as db:
        destination.require_not_source(db)
        rows = _fetch_result(db, query, parameters)
    destination.write(rows)


def run_repl(database: Path, destination: Destination, limits: ResourceLimits) -> None:
    """At a terminal an error ends only its statement; in a script it ends the program."""
    is_interactive = sys.stdin.isatty()
    with open_existing_database(database, limits) as db:
        if is_interactive:
            print_message(
                "End a statement with ; and leave with Ctrl-D. Try: from spread() limit 10;"
            )
        for statement in prompt.read_statements():
            try:
                destination.write(_fetch_result(db, statement, None))
            except (HashtagDBError, KeyboardInterrupt) as error:
                if not is_interactive:
                    raise
                print_message(f"Error: {error}" if error.args else "Stopped.", "red")


def _fetch_result(db: Database, query: str, parameters: list[str] | None) -> pl.DataFrame:
    with bar:
        bar.report("Running the query", None)
        return db.sql(query, parameters)
