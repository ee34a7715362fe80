"""Runs one load: stages every input, then stores the new rows in one transaction."""

import operator
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

import duckdb
import polars as pl

from hashtagdb import sql
from hashtagdb.engine.session import Engine, Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.loading import columns, merge, staging, timestamps
from hashtagdb.loading.options import LoadOptions
from hashtagdb.loading.source_registry import SourceRegistry
from hashtagdb.loading.staging import StagedInput
from hashtagdb.readers import inputs, json_records, text
from hashtagdb.readers.sources import NothingToReadError

# Follows go first: removing their duplicates needs the most memory.
_MERGE_STEPS = {
    "follows": (merge.assign_follow_keys, merge.store_follows),
    "posts": (merge.assign_post_keys, merge.store_posts),
}
# Connections to one file share it, and a load must see the sources of the load before it.
_FILE_LOCKS: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
_MAX_MEMORY_BYTES = 3 << 30
_TEXT_COLUMNS = ("kind", "format", "columns", "encoding", "timezone", "direction", "first_reject")


def load_sources(
    engine: Engine,
    arguments: dict[str, object],
    options: LoadOptions,
    run_interruptibly: Callable[[Callable[[], pl.DataFrame]], pl.DataFrame] = operator.call,
) -> pl.DataFrame:
    """Load the sources in `arguments`, by kind, and return one summary row for each kind.

    Args:
        run_interruptibly: Runs the work on the database. Pipes are read before it, on the
            calling thread, because Ctrl-C interrupts a blocked read only on the main thread.
    """
    with (
        _translate_disk_full_error(),
        tempfile.TemporaryDirectory(prefix="hashtagdb-") as directory,
    ):
        temporary_directory = Path(directory)
        expanded = {
            kind: inputs.expand_inputs(each, kind, temporary_directory)
            for kind, each in arguments.items()
        }
        return run_interruptibly(
            partial(_load_inputs, engine, expanded, options, temporary_directory)
        )


def _load_inputs(
    engine: Engine,
    expanded: dict[str, list[inputs.InputSource]],
    options: LoadOptions,
    temporary_directory: Path,
) -> pl.DataFrame:
    with (
        _translate_disk_full_error(),
        engine.write_lock,
        _lock_file(engine),
        engine.session() as session,
        _limit_memory(session),
    ):
        _prepare_session(session, options)
        registry = SourceRegistry(session, options)
        staged = {
            kind: _stage_inputs(
                session, items, columns.ColumnMatcher(kind, options), registry, temporary_directory
            )
            for kind, items in expanded.items()
        }
        registry.require_replaced_source(list(expanded))
        stored = _merge_staged_rows(session, registry)
    summaries = [
        _build_summary(
            kind,
            *staged.get(kind, ([], [])),
            stored.get(kind, merge.MergeCounts()),
            options,
            registry.notes[kind],
        )
        for kind in ("posts", "follows")
        if kind in staged or kind in stored
    ]
    types = dict.fromkeys(_TEXT_COLUMNS, pl.String) | {"notes": pl.List(pl.String)}
    return pl.DataFrame(summaries, schema_overrides=types)


@contextmanager
def _translate_disk_full_error() -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, OSError) as error:
        if not inputs.is_full_disk(error):
            raise
        raise HashtagDBError(
            f"There is no room to write, beside the database or in {tempfile.gettempdir()}. The"
            " database holds all that it did. Free some space and repeat the load."
        ) from error


@contextmanager
def _lock_file(engine: Engine) -> Iterator[None]:
    """Wait until no other connection of this process is loading into the file of `engine`."""
    lock = _FILE_LOCKS[engine.path.resolve()] if engine.path else threading.Lock()
    while not lock.acquire(timeout=0.1):
        engine.stop_if_cancelled()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _limit_memory(session: Session) -> Iterator[None]:
    """Lower DuckDB's memory limit to `_MAX_MEMORY_BYTES` within the context.

    By default DuckDB uses most of the machine's memory before it spills staged rows to disk.
    """
    row = session.fetch_row(
        "load/memory_limit", max_bytes=_MAX_MEMORY_BYTES, catalog=session.engine.catalog
    )
    previous_limit = row.get("memory_limit")
    if not previous_limit:
        yield
        return
    session.execute("set memory_limit = $limit", limit=f"{_MAX_MEMORY_BYTES}B")
    try:
        session.refresh_resource_limits()
        yield
    finally:
        # Use a new cursor, because the session's may be in a failed transaction.
        with suppress(duckdb.FatalException), session.cursor.cursor() as cursor:
            # The setting is rounded when read, so try `reset` before setting the previous value.
            cursor.execute("reset memory_limit")
            query = "select system.main.current_setting('memory_limit')"
            if cursor.execute(query).fetchall() != [(previous_limit,)]:
                cursor.execute("set memory_limit = ?", [previous_limit])


def _prepare_session(session: Session, options: LoadOptions) -> None:
    """Validate `options`, and create the staging tables and the parsing macros."""
    built_in = session.cursor.sql(sql.read("schema/posts")).columns
    for name in options.keep_columns:
        if (
            name.strip().lower() in built_in
            and name.strip().lower() not in columns.BUILT_IN_COLUMNS
        ):
            raise HashtagDBError(
                f"The view posts has its own column {name!r}. Leave it out of --keep-columns."
            )
    timestamps.validate_time_options(session, options)
    session.execute(
        "set variable lone_surrogate_pattern = $pattern",
        pattern=json_records.LONE_SURROGATE_PATTERN,
    )
    for script in ("staging", "field_parsers", "time_parsers"):
        session.execute_file(f"load/{script}")


def _stage_inputs(
    session: Session,
    items: list[inputs.InputSource],
    matcher: columns.ColumnMatcher,
    registry: SourceRegistry,
    temporary_directory: Path,
) -> tuple[list[StagedInput], list[str]]:
    """Stage `items`. Return the staged inputs, and the reason for each skipped input."""
    staged, skip_reasons = [], []
    for index, item in enumerate(items):
        session.engine.report(f"Reading {matcher.kind}", index / len(items) if index else None)
        try:
            staged.append(
                staging.stage_input(session, item, matcher, registry, temporary_directory)
            )
        except NothingToReadError as error:
            skip_reasons.append(str(error))
    if not staged:
        raise HashtagDBError(" ".join(skip_reasons[:3]))
    return staged, skip_reasons


def _merge_staged_rows(session: Session, registry: SourceRegistry) -> dict[str, merge.MergeCounts]:
    """Merge the staging tables into `_store` in one transaction. Return the counts by kind."""
    stored: dict[str, merge.MergeCounts] = {}
    with session.transaction():
        session.execute_file("load/add_users")
        session.execute_file("load/add_deletions")
        session.define_view("load/deleted_users")
        session.define_view("load/pending_erasures")
        has_deletions = session.query_count("select count(*) from _store.deletions") > 0
        # An account's deletion applies to both kinds, whichever source reported it.
        is_pending = session.fetch_row("load/pending_deletions") if has_deletions else {}
        for kind, (assign_keys, store) in _MERGE_STEPS.items():
            if not (registry.has_changes(kind) or is_pending.get(kind)):
                continue
            session.engine.report(f"Storing {kind}", None)
            assign_keys(session)
            registry.merge_extended_sources(kind)
            load_id = registry.write_load(kind)
            session.execute_file("load/add_rejects")
            stored[kind] = store(session, load_id)
            registry.record_removals(load_id, has_deletions=stored[kind].deleted > 0)
        if has_deletions:
            session.execute_file("load/erase_from_metadata")
        if stored:
            registry.update_time_scale()
            _update_users(session, has_removals=has_deletions or bool(registry.removed_sources))
            session.engine.report("Saving", None)
    return stored


def _update_users(session: Session, has_removals: bool) -> None:
    """Update the users, their handles, and the parent authors that are known only by handle."""
    if has_removals:
        session.execute_file("load/prune")
    if has_removals or session.query_count("select count(*) from _store.handles"):
        session.execute_file("load/update_handles")
    if session.query_count("select count(parent_handle) from _store.posts"):
        session.execute_file("load/link_handles")


def _build_summary(
    kind: str,
    staged_inputs: list[StagedInput],
    skip_reasons: list[str],
    stored: merge.MergeCounts,
    options: LoadOptions,
    source_notes: list[str],
) -> dict[str, object]:
    """Return the row of the load's result for this `kind`."""

    def sum_counts(count: str) -> int:
        return sum(getattr(staged_input, count) for staged_input in staged_inputs)

    def join_distinct(values: Iterable[str | None]) -> str | None:
        return "; ".join(dict.fromkeys(filter(None, values))) or None

    def describe_direction(staged_input: StagedInput) -> str:
        if staged_input.mutual_count:
            return (
                "both ways"
                if 2 * staged_input.mutual_count == staged_input.valid_count
                else "both ways where so marked"
            )
        return "reversed" if options.reverse else "follower to followee"

    notes = [f"Passed over: {reason}" for reason in skip_reasons] + source_notes
    if not options.encoding:
        notes += [
            f"{staged_input.label} is not Unicode, and was read as Windows-1252. If its letters"
            " look wrong, load it again with --encoding and --replace."
            for staged_input in staged_inputs
            if staged_input.encoding == text.WINDOWS_ENCODING
        ]
    return {
        "kind": kind,
        "sources": len(staged_inputs),
        **{
            name: join_distinct(getattr(staged_input, name) for staged_input in staged_inputs)
            for name in ("format", "columns", "encoding", "timezone")
        },
        "direction": join_distinct(map(describe_direction, staged_inputs))
        if kind == "follows"
        else None,
        "rows": sum_counts("rows"),
        **asdict(stored),
        "duplicates": sum_counts("valid_count") - stored.added,
        **{name: sum_counts(name) for name in ("recovered", "skipped", "rejected")},
        "first_reject": next(
            filter(None, (staged_input.first_reject for staged_input in staged_inputs)), None
        ),
        "notes": notes,
    }
