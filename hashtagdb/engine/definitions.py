"""The views and macros that ship with hashtagdb.

A file stores a copy for its users' SQL, and whoever wrote the file may have changed that copy. So
the project's SQL resolves names in `SHIPPED_CATALOG`, which is in memory and built from sql/.
"""

import hashlib
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import duckdb

from hashtagdb import sql
from hashtagdb.engine.session import (
    SHIPPED_CATALOG,
    build_search_path,
    get_catalog,
    quote_identifier,
)

TICK_MACROS = ("functions/tick_number", "functions/tick_of_follow")

# In the order in which they depend on each other. EXPORT DATABASE writes scalar macros in
# alphabetical order, so each may call only those named before it: hence the prefix aux_.
_SCALAR_MACROS = (
    "functions/bare_tag",
    "functions/fold_tag",
    "functions/months_in",
    "functions/step_label",
    "functions/step_number",
    "functions/step_width",
    *TICK_MACROS,
    "functions/usual_step",
    "macros/hashtag",
)
_VIEWS = ("schema/views", "schema/latest")
_TABLE_MACROS = ("macros/tau", "macros/exposure", "macros/cells", "macros/adoption_exposures")
_DEFINITIONS = (*_SCALAR_MACROS, *_VIEWS, *_TABLE_MACROS)

# Holds empty tables with the columns of sql/schema/results.sql.
RESULTS_SCHEMA = f"{SHIPPED_CATALOG}.results"

_CREATE_PATTERN = re.compile(
    r"^(create (?:or replace )?(?:macro|table|view)(?: if not exists)?) (\w+)(?![\w.]| not )",
    re.MULTILINE,
)
_VIEW_PATTERN = re.compile(r"^create or replace view (\w+)", re.MULTILINE)
# A kept column, as DuckDB prints it in the definition of `posts`.
_KEPT_COLUMN_PATTERN = re.compile(
    r"TRY_CAST\(kept\['((?:[^']|'')*)'\] AS (BIGINT|BOOLEAN|DOUBLE|VARCHAR)\)"
)
_CATALOG_LOCK = threading.Lock()  # connections to one file share SHIPPED_CATALOG


def compute_definitions_digest() -> str:
    text = "".join(map(sql.read, (*_DEFINITIONS, "schema/posts")))
    return hashlib.sha256(text.encode()).hexdigest()


def qualify_created_names(script: str, schema: str) -> str:
    """Return `script` with each unqualified macro, table and view created in `schema`."""
    return _CREATE_PATTERN.sub(lambda match: f"{match[1]} {schema}.{match[2]}", script)


def store_definitions(cursor: duckdb.DuckDBPyConnection, catalog: str) -> None:
    """Create or replace the copy of every view and macro in the database `catalog`."""
    _store_script(cursor, catalog, "\n;\n".join(map(sql.read, _DEFINITIONS)))
    store_posts_view(cursor, catalog)


def store_posts_view(cursor: duckdb.DuckDBPyConnection, catalog: str) -> None:
    """Store the view `posts` in `catalog`, with a column for each extra column that a load kept."""
    kept_columns = cursor.execute(sql.read("schema/kept_columns")).fetchall()
    _store_script(cursor, catalog, _build_posts_view(kept_columns))


def list_view_names() -> list[str]:
    return ["posts", *_VIEW_PATTERN.findall("\n".join(map(sql.read, _VIEWS)))]


def read_stored_relations(cursor: duckdb.DuckDBPyConnection, catalog: str) -> dict[str, str]:
    """Return the definition of each table and view in the schema `main` of `catalog`, by name."""
    return dict(cursor.execute(sql.read("schema/relations"), {"catalog": catalog}).fetchall())


def attach_shipped_catalog(cursor: duckdb.DuckDBPyConnection) -> None:
    """Attach `SHIPPED_CATALOG`, unless another connection to the same file has."""
    cursor.execute(f"attach if not exists ':memory:' as {SHIPPED_CATALOG} (read_write, hidden)")


def create_shipped_definitions(cursor: duckdb.DuckDBPyConnection) -> None:
    """Fill `SHIPPED_CATALOG` with what the project's SQL uses: all but `posts` and table macros."""
    cursor.execute(f"create schema if not exists {RESULTS_SCHEMA}")
    cursor.execute(qualify_created_names(sql.read("schema/results"), RESULTS_SCHEMA))
    _create_in_shipped_catalog(cursor, map(sql.read, (*_SCALAR_MACROS, *_VIEWS)))


def create_condition_definitions(
    cursor: duckdb.DuckDBPyConnection, catalog: str, condition: str
) -> None:
    """Add `posts` to `SHIPPED_CATALOG`, and each table macro whose name occurs in `condition`."""
    stored_sql = read_stored_relations(cursor, catalog).get("posts", "")
    kept_columns = [
        (name.replace("''", "'"), column_type)
        for name, column_type in _KEPT_COLUMN_PATTERN.findall(stored_sql)
    ]
    macros = [name for name in _TABLE_MACROS if name.removeprefix("macros/") in condition.lower()]
    scripts = [_build_posts_view(kept_columns), *map(sql.read, macros)]
    _create_in_shipped_catalog(cursor, scripts)


@contextmanager
def use_shipped_definitions(connection: duckdb.DuckDBPyConnection, catalog: str) -> Iterator[None]:
    """Resolve names on a user's `connection` as a session does, and then in its own search path."""
    query = "select system.main.current_setting('search_path')"
    [(user_path,)] = connection.execute(query).fetchall()
    if (user_catalog := get_catalog(connection)) == "system":  # a session's own cursor
        yield
        return

    def restore_search_path() -> None:
        connection.execute(
            f"use {quote_identifier(user_catalog)}.main"
        )  # bare schema names resolve in it
        connection.execute("set search_path = ?", [user_path])

    connection.execute("set search_path = ?", [build_search_path(catalog, user_path)])
    try:
        yield
    finally:
        try:
            restore_search_path()
        except duckdb.TransactionException:
            # An aborted transaction accepts no SET, so replace it with another aborted one.
            connection.rollback()
            restore_search_path()
            with suppress(duckdb.InvalidInputException):
                connection.execute("begin; select system.main.error('aborted')").fetchall()


def _store_script(cursor: duckdb.DuckDBPyConnection, catalog: str, script: str) -> None:
    # Binding a stored view expands the file's macros first, whatever the search path. DuckDB 1.4
    # cannot read an unbound view, so binding is deferred only if one shadows a built-in function.
    if cursor.execute(sql.read("schema/shadowed_functions"), {"catalog": catalog}).fetchall():
        script = _defer_view_binding(script)
    cursor.execute(qualify_created_names(script, f"{quote_identifier(catalog)}.main"))


def _defer_view_binding(script: str) -> str:
    return _VIEW_PATTERN.sub(r"\g<0> with (defer_binding)", script)


def _create_in_shipped_catalog(cursor: duckdb.DuckDBPyConnection, scripts: Iterable[str]) -> None:
    """Create the macros that are missing. Views are bound when they are read."""
    with _CATALOG_LOCK:
        for script in scripts:
            script = qualify_created_names(_defer_view_binding(script), f"{SHIPPED_CATALOG}.main")
            cursor.execute(script.replace("create or replace macro", "create macro if not exists"))


def _build_posts_view(kept_columns: Iterable[tuple[str, str]]) -> str:
    expressions = "".join(
        f", try_cast(kept[{duckdb.ConstantExpression(name)}] as {column_type})"
        f" as {quote_identifier(name)}"
        for name, column_type in kept_columns
    )
    return (
        f"create or replace view posts as select * exclude (kept){expressions}"
        f" from (\n{sql.read('schema/posts')})"
    )
