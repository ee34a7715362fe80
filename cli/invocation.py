"""One call of a command: opening its database, running its analysis and printing its notes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from attrs import evolve

from hashtagdb import Database, HashtagDBError, LockedError, Run, connect
from hashtagdb.analysis.definition import Analysis, list_analyses
from hashtagdb.cli.output import Destination
from hashtagdb.cli.reports.load_summary import print_load_summary
from hashtagdb.cli.terminal import bar, print_message
from hashtagdb.loading.load import InputOptions

DEFAULT_TABLE_ROW_COUNT = 20

ResourceLimits = Mapping[str, Any]


@dataclass(frozen=True)
class Invocation:
    """The parsed arguments of an analysis's command.

    Attributes:
        options: An instance of `analysis.options_type`.
        database: The database file, or None for a one-shot load of `input_options`.
        limits: `memory_limit` and `threads`, for `connect`.
        values: The command's other parameters by name, such as `part`.
    """

    analysis: Analysis
    options: Any
    database: Path | None
    destination: Destination
    limits: ResourceLimits
    input_options: InputOptions = field(default_factory=InputOptions)
    values: Mapping[str, Any] = field(default_factory=dict)

    @property
    def top(self) -> int | None:
        """The option `top`. A table without `top` or `tags` has DEFAULT_TABLE_ROW_COUNT rows."""
        if self.destination.format == "table" and not (self.options.top or self.options.tags):
            return DEFAULT_TABLE_ROW_COUNT
        top: int | None = self.options.top
        return top

    @contextmanager
    def open_input_database(self) -> Iterator[Database]:
        """Open `database`, or load `input_options` into a database in memory."""
        if self.database is None and not self.input_options.inputs:
            raise HashtagDBError(
                "Nothing to analyse. Give a database file, or --posts and --follows."
            )
        if self.database is not None and self.input_options != InputOptions():
            raise HashtagDBError(
                f"Give either a database ({self.database}) or --posts and --follows with their"
                " options. To add files to a database, use `hashtagdb load`; a glob needs quotes."
            )
        with (
            create_database(None, self.limits)
            if self.database is None
            else open_existing_database(self.database, self.limits)
        ) as db:
            if self.database is None:
                load_inputs(db, self.input_options)
            self.destination.require_not_source(db)
            yield db

    def run_on(self, db: Database, **overrides: Any) -> Any:
        """Return the result of the analysis on `db`, with `overrides` applied to its options."""
        with bar:
            options = evolve(self.options, **overrides) if overrides else self.options
            return self.analysis.run(db, options)

    def run(self, **overrides: Any) -> tuple[Database, Any]:
        """Open the input database and call `run_on`. Return the closed database and the result."""
        with self.open_input_database() as db:
            return db, self.run_on(db, **overrides)


@contextmanager
def create_database(path: Path | None, limits: ResourceLimits) -> Iterator[Database]:
    """Open or create `path`. If the first load into a new file fails, remove the file."""
    is_new = path is not None and not path.exists()
    with connect(path, on_progress=bar.report, **limits) as db:
        try:
            yield db
        except BaseException:
            if path is not None and is_new and db.sql("select load_id from loads").is_empty():
                db.close()
                path.unlink()
            raise


def open_existing_database(path: Path, limits: ResourceLimits) -> Database:
    """Open `path` for writing if possible, and otherwise read-only, which creates no file."""
    if path.is_file() and path.stat().st_size:
        with suppress(LockedError):
            return connect(path, on_progress=bar.report, **limits)
    return connect(path, read_only=True, on_progress=bar.report, **limits)


def load_inputs(db: Database, options: InputOptions) -> None:
    with bar:
        summary = list_analyses(Database)["load"].run(db, options)
    print_load_summary(summary, has_database_file=db.path is not None)


def get_last_run(db: Database) -> Run:
    assert db.last_run is not None
    return db.last_run


def print_run(db: Database, summary_lines: Iterable[str], is_storable: bool = True) -> None:
    """Print `summary_lines` and the notes of `db.last_run`, and say if it could not be stored."""
    run = get_last_run(db)
    for line in summary_lines:
        print_message(line)
    for note in run.notes:
        print_message(f"Note: {note}", "yellow")
    if is_storable and db.read_only and run.run_id is None and "rows" in run.settings:
        print_message(
            "Note: The database is read-only or in use, so this run was not stored.", "yellow"
        )
