"""Stored runs: the table `runs`, and each command's table of results."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import duckdb
import polars as pl

import hashtagdb
from hashtagdb import build
from hashtagdb.analysis.options import AnalysisOptions
from hashtagdb.analysis.scope import Scope
from hashtagdb.engine.definitions import RESULTS_SCHEMA
from hashtagdb.engine.session import Session

RESULT_TABLES = {
    "rank": "spread_results",
    "memes": "meme_results",
    "influencers": "influencer_results",
}
# A full disk, an unwritable directory, a conflict with another transaction, or an altered table.
_WRITE_ERRORS = (
    duckdb.IOException,
    duckdb.TransactionException,
    duckdb.FatalException,
    duckdb.BinderException,
    duckdb.ConstraintException,
)
_CHECKPOINT_LOCK = threading.Lock()  # connections to one file share checkpoint_threshold


@dataclass(frozen=True)
class Run:
    """How a ranking came about.

    Attributes:
        run_id: Its row in `runs`, or None if it could not be stored, as in a read-only database.
        settings: The options in force, with the step and period that the data decided.
        notes: Anything that bears on how to read the result.
        reused: Whether the rows came from an earlier run with the same settings and data.
    """

    run_id: int | None
    settings: dict[str, Any]
    notes: list[str]
    reused: bool = False


@dataclass(frozen=True)
class AnalysisResult:
    """What a command worked out: its rows, the settings that the data decided, and its notes."""

    rows: pl.DataFrame
    settings: dict[str, Any]
    notes: list[str]


def get_or_compute_run(
    command: str, scope: Scope, options: AnalysisOptions, compute: Callable[[], AnalysisResult]
) -> tuple[Run, pl.DataFrame]:
    """Reuse the run with the same settings, data and code, or compute one and store it."""
    facts = [command, options.get_settings(), asdict(scope.contents), build.compute_code_digest()]
    input_digest = _compute_digest(facts)
    if found := _find_run(scope.session, command, input_digest):
        return found
    findings = compute()
    run = build_run(scope, options, findings.notes, **findings.settings, rows=len(findings.rows))
    if scope.session.engine.read_only:
        return run, findings.rows
    try:
        run = replace(run, run_id=_store_run(scope, command, input_digest, run, findings.rows))
    except _WRITE_ERRORS as error:
        note = f"This run was not stored: {str(error).splitlines()[0]}"
        run = replace(run, notes=[*run.notes, note])
    return run, findings.rows


def build_run(
    scope: Scope, options: AnalysisOptions, notes: list[str], /, **decided: object
) -> Run:
    """A run's settings and notes, with the settings that the data `decided`."""
    asked = json.loads(json.dumps(options.get_settings(), default=str))
    return Run(None, asked | scope.get_settings() | decided, [*scope.notes, *notes])


def set_latest_run(session: Session, run_id: int | None) -> None:
    """Have `latest_spread` or its like show this run, if the database can be written."""
    if not session.engine.read_only:
        with suppress(*_WRITE_ERRORS), _defer_checkpoint(session):
            session.cursor.execute(
                "update main.runs set used_at = now() where run_id = ?", [run_id]
            )


def _find_run(session: Session, command: str, input_digest: str) -> tuple[Run, pl.DataFrame] | None:
    """Return the stored run with `input_digest` and make it the latest, unless it was edited."""
    if not (row := session.fetch_row("statements/stored_run", input_digest=input_digest)):
        return None
    run_id, settings, notes = row["run_id"], row["settings"], row["notes"]
    rows = _read_results(session, command, run_id)
    if row["fingerprint"] != _build_fingerprint(input_digest, settings, notes, rows):
        return None
    set_latest_run(session, run_id)
    return Run(run_id, json.loads(settings), notes, reused=True), rows


def _store_run(scope: Scope, command: str, input_digest: str, run: Run, rows: pl.DataFrame) -> int:
    """Store `run` and its `rows`, and return its id. A failure leaves `scope.session` usable."""
    results = f"main.{RESULT_TABLES[command]}"
    settings = json.dumps(run.settings, ensure_ascii=False)
    with (
        _defer_checkpoint(scope.session),
        scope.session.engine.session() as session,
        session.transaction(),
    ):
        session.register_table("new_results", rows)
        run_id = session.execute_write(
            "statements/store_run",
            command=command,
            results=results,
            settings=settings,
            seed=run.settings["seed"],
            version=hashtagdb.__version__,
            loads=scope.contents.loads,
            notes=run.notes,
            fingerprint=input_digest,
        )
        session.execute(
            f"insert into {results} by name select $id as run_id, * from new_results", id=run_id
        )
        stored_rows = _read_results(session, command, run_id)
        session.execute(
            "update main.runs set fingerprint = $fingerprint where run_id = $id",
            fingerprint=_build_fingerprint(input_digest, settings, run.notes, stored_rows),
            id=run_id,
        )
    return run_id


@contextmanager
def _defer_checkpoint(session: Session) -> Iterator[None]:
    """Commit only to the write-ahead log: a failed checkpoint would invalidate the database."""
    cursor = session.cursor
    with _CHECKPOINT_LOCK:
        [(threshold,)] = cursor.execute("select current_setting('checkpoint_threshold')").fetchall()
        cursor.execute("set checkpoint_threshold = '1TB'")
        try:
            yield
        finally:
            cursor.execute("set checkpoint_threshold = ?", [threshold])


def _read_results(session: Session, command: str, run_id: int) -> pl.DataFrame:
    """Return the stored rows of a run by rank, without any column that a user has added."""
    table_name = RESULT_TABLES[command]
    columns = session.cursor.sql(f"from {RESULTS_SCHEMA}.{table_name}").columns
    return session.query_frame(
        f"select columns(lambda name: name <> 'run_id' and list_contains($columns, name))"
        f" from main.{table_name} where run_id = $id order by all",
        columns=columns,
        id=run_id,
    )


def _build_fingerprint(
    input_digest: str, settings: str, notes: list[str], rows: pl.DataFrame
) -> str:
    """Return `input_digest`, followed by a digest of everything that a reused run returns."""
    return f"{input_digest}:{_compute_digest([settings, notes, rows.write_csv()])}"


def _compute_digest(values: Sequence[object]) -> str:
    return hashlib.sha256(json.dumps(values, default=str, sort_keys=True).encode()).hexdigest()
