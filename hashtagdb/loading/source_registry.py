"""Tracks the loaded sources, so that a load can be repeated, replaced or undone."""

import json
import os
from dataclasses import asdict, dataclass, replace

import attrs
import polars as pl

from hashtagdb.engine.session import Session
from hashtagdb.errors import HashtagDBError
from hashtagdb.loading.options import LoadOptions, format_flag
from hashtagdb.readers import inputs


@dataclass(frozen=True)
class SourceEntry:
    """A row of `_store.sources`, without `load_id`."""

    source_id: int
    kind: str
    name: str
    source_path: str
    fingerprint: str
    options: str
    format: str
    rows_digest: str
    uses_period_numbers: bool | None


class SourceRegistry:
    """The stored sources, and those that one load adds and removes.

    Attributes:
        next_source_id: The id under which to stage the next input.
        notes: Messages for the load's summary, by kind.
    """

    def __init__(self, session: Session, options: LoadOptions) -> None:
        self._session, self._options = session, options
        query = "select * exclude (load_id) from _store.sources order by load_id, source_id"
        self._stored = [SourceEntry(*row) for row in session.execute(query).fetchall()]
        rows = session.execute("select distinct source_id from _store.rejects").fetchall()
        self._ids_with_rejects = {source_id for (source_id,) in rows}
        self._predecessor_ids: dict[SourceEntry, int] = {}
        self.next_source_id = 1 + max((entry.source_id for entry in self._stored), default=0)
        self.added_sources: list[SourceEntry] = []
        self.removed_sources = {
            entry for name in options.unload for entry in self._find_sources(name)
        }
        self.notes: dict[str, list[str]] = {"posts": [], "follows": []}

    def register_source(self, entry: SourceEntry, has_rejects: bool) -> bool:
        """Register a staged input as a source. Return False if it already is one, unchanged."""
        if self._options.replace:
            self._remove_replaced_sources(entry)
        versions, copies = self._find_related_sources(entry)
        for each in (*versions, *self.added_sources):
            # `rows_digest` does not cover malformed lines.
            has_same_rejects = each.fingerprint == entry.fingerprint or not (
                has_rejects or each.source_id in self._ids_with_rejects
            )
            if _get_identity(each) == _get_identity(entry) and has_same_rejects:
                return False
        if not self._options.replace:
            predecessors = (_filter_same_content(versions, entry) or versions)[-1:]
            for each in (*predecessors, *copies):
                _require_same_options(each, entry)
            if predecessors:
                self._predecessor_ids[entry] = predecessors[0].source_id
        self.added_sources.append(entry)
        self.next_source_id += 1
        return True

    def merge_extended_sources(self, kind: str) -> None:
        """Give each staged source that has all the records of its predecessor that one's id.

        So a file that grew, or whose rejected rows were corrected, is still one source.
        """
        pairs = [
            {"staged_id": entry.source_id, "stored_id": stored_id}
            for entry, stored_id in self._predecessor_ids.items()
            if entry.kind == kind
        ]
        if not pairs:
            return
        self._session.register_table("predecessors", pl.DataFrame(pairs))
        self._session.materialize_relation(f"load/extended_{kind}", "extensions")
        for table in (f"staged_{kind}", "staged_handles", "staged_rejects"):
            self._session.execute(
                f"update {table} set source_id = stored_id from extensions"
                " where source_id = staged_id"
            )
        stored_ids = dict(self._session.execute("from extensions").fetchall())
        self.added_sources = [
            replace(entry, source_id=stored_ids.get(entry.source_id, entry.source_id))
            for entry in self.added_sources
        ]

    def has_changes(self, kind: str) -> bool:
        """Return whether this load adds or removes a source of this `kind`."""
        return any(entry.kind == kind for entry in (*self.added_sources, *self.removed_sources))

    def require_replaced_source(self, kinds: list[str]) -> None:
        """Raise `HashtagDBError` if `replace` is set and no stored source of `kinds` is removed.

        A database without sources of `kinds` is exempt.
        """
        candidates = [entry for entry in self._stored if entry.kind in kinds]
        if self._options.replace and candidates and not self.removed_sources:
            last = max(candidates, key=lambda entry: entry.source_id)
            raise HashtagDBError(
                "None of this was loaded before, so --replace has nothing to replace. Leave it out"
                " to add the data. To take out another source, give its path or number to --unload:"
                f" the latest is number {last.source_id}, {last.name}."
            )

    def write_load(self, kind: str) -> int:
        """Store the load and its sources of this `kind`, and return the load's id."""
        load_id = 1 + self._session.query_count(
            "select coalesce(max(load_id), 0) from _store.loads"
        )
        added_sources = [entry for entry in self.added_sources if entry.kind == kind]
        self._session.execute(
            "insert into _store.loads values ($load_id, $kind, $sources, $options, now(), null)",
            load_id=load_id,
            kind=kind,
            sources=[entry.name for entry in added_sources],
            options=json.dumps(attrs.asdict(self._options)),
        )
        removed_ids = [entry.source_id for entry in self.removed_sources if entry.kind == kind]
        added_ids = [entry.source_id for entry in added_sources]
        self._session.execute(
            "set variable removed_source_ids = $keys::integer[]", keys=removed_ids
        )
        self._session.execute("set variable added_source_ids = $keys::integer[]", keys=added_ids)
        self._session.execute(
            "delete from _store.sources where list_contains($keys::integer[], source_id)",
            keys=removed_ids + added_ids,
        )
        if added_sources:
            self._session.execute(
                "insert into _store.sources by name"
                " select unnest($entries, recursive := true), $load_id as load_id",
                entries=list(map(_build_source_row, added_sources)),
                load_id=load_id,
            )
        return load_id

    def record_removals(self, load_id: int, has_deletions: bool) -> None:
        """Record whether the load just written removed data, which outdates the stored runs."""
        self._session.execute(
            "update _store.loads set has_removals = $has_deletions"
            " or getvariable('removed_source_ids') != [] where load_id = $load_id",
            has_deletions=has_deletions,
            load_id=load_id,
        )

    def update_time_scale(self) -> None:
        """Store whether times are period numbers. Raise `HashtagDBError` if sources disagree."""
        scales = self._session.query_frame("select distinct counts_periods from _store.sources")
        scale = scales.to_series().drop_nulls()
        if len(scale) > 1:
            raise HashtagDBError(
                "Period numbers cannot be mixed with real times in one database. Use"
                " --time-format period for every load or for none, or start a new database."
            )
        self._session.execute("update _store.format set counts_periods = $any", any=scale.any())

    def _find_related_sources(
        self, entry: SourceEntry
    ) -> tuple[list[SourceEntry], list[SourceEntry]]:
        """Return the sources at the path of `entry`, oldest first, and its copies elsewhere."""
        sources = [each for each in self._stored if each.kind == entry.kind]
        versions = [each for each in sources if each.source_path == entry.source_path]
        copies = [each for each in sources if each.fingerprint == entry.fingerprint]
        return (
            [each for each in versions if each not in self.removed_sources],
            [
                each
                for each in copies
                if each.source_path != entry.source_path and each not in self.removed_sources
            ],
        )

    def _remove_replaced_sources(self, entry: SourceEntry) -> None:
        """Mark as removed the version of its path that `entry` replaces, or else its copies."""
        versions, copies = self._find_related_sources(entry)
        replaced = _filter_same_content(versions, entry)
        if not replaced and len(versions) > 1:
            raise HashtagDBError(
                f"{entry.name} has changed, and its earlier contents are sources"
                f" {_format_source_ids(versions)}, so --replace is ambiguous. Leave it out, and"
                " give --unload the numbers to remove, or the path to remove them all."
            )
        self.removed_sources.update(replaced or versions or copies)
        # A copy that was read differently would duplicate the rows.
        self.removed_sources.update(each for each in copies if _is_read_differently(each, entry))
        if remaining := [each for each in versions if each not in self.removed_sources]:
            self.notes[entry.kind].append(
                f"Other contents of {entry.name} stay loaded, as source(s)"
                f" {_format_source_ids(remaining)}. Remove them with --unload."
            )

    def _find_sources(self, name: str) -> list[SourceEntry]:
        """Return the stored sources that `name` selects.

        `name` is a source id, or the path of a file or of its directory, zip file or workbook.
        """
        source_path = inputs.resolve_source_path(name)
        sources = [entry for entry in self._stored if str(entry.source_id) == name] or [
            entry
            for entry in self._stored
            if name
            and (
                entry.source_path == source_path
                or entry.source_path.startswith(source_path + os.sep)
            )
        ]
        if not sources:
            raise HashtagDBError(
                f"Nothing was loaded from {name!r}. Give --unload a path or a number from the view"
                " `sources`."
            )
        return sources


def _build_source_row(entry: SourceEntry) -> dict[str, object]:
    """Return the fields of `entry` under the column names of `_store.sources`."""
    stored_names = {"source_path": "place", "uses_period_numbers": "counts_periods"}
    return {stored_names.get(name, name): value for name, value in asdict(entry).items()}


def _format_options(options: str) -> str:
    """Format the JSON object `options` as command-line flags."""
    items = json.loads(options).items()
    return (
        " ".join(format_flag(n) + ("" if value is True else f" {value!r}") for n, value in items)
        or "none"
    )


def _get_identity(entry: SourceEntry) -> tuple[str, str, str]:
    return entry.kind, entry.source_path, entry.rows_digest


def _filter_same_content(sources: list[SourceEntry], entry: SourceEntry) -> list[SourceEntry]:
    """Return the `sources` that have the bytes or the rows of `entry`."""
    return [
        each
        for each in sources
        if each.fingerprint == entry.fingerprint or each.rows_digest == entry.rows_digest
    ]


def _is_read_differently(stored: SourceEntry, entry: SourceEntry) -> bool:
    has_other_options = json.loads(stored.options) != json.loads(entry.options)
    return has_other_options and stored.rows_digest != entry.rows_digest


def _require_same_options(stored: SourceEntry, entry: SourceEntry) -> None:
    """Raise `HashtagDBError` if `entry` has other options and other rows than `stored`."""
    if not _is_read_differently(stored, entry):
        return
    hint = "Pass --replace to take out all that it added and load it afresh."
    if stored.fingerprint != entry.fingerprint:
        hint = (
            "Its content has changed too. To keep the earlier content, repeat those options or"
            f" rename the file. To remove it, pass --replace or --unload {stored.source_id}."
        )
    raise HashtagDBError(
        f"{entry.name} was loaded before with other options ({_format_options(stored.options)}),"
        f" and would now be read differently. {hint}"
    )


def _format_source_ids(sources: list[SourceEntry]) -> str:
    return ", ".join(str(each.source_id) for each in sources)
