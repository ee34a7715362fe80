"""Creating, validating, migrating and opening database files."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from hashtagdb import sql
from hashtagdb.engine import definitions
from hashtagdb.engine.database_files import OPEN_LOCK, is_database_file, register_database_path
from hashtagdb.engine.permissions import copy_permissions
from hashtagdb.engine.session import build_search_path, get_catalog, quote_identifier
from hashtagdb.errors import HashtagDBError, LockedError

FORMAT_VERSION = 2
OLDEST_DUCKDB = "v1.4.0"

# A read-only file of format 1 cannot be given these, so its connection gets them.
_MACROS_SINCE_FORMAT_1 = (*definitions.TICK_MACROS, "macros/adoption_exposures")
_RESULT_TABLES = re.findall(r"create table if not exists (\w+)", sql.read("schema/results"))


def open_database(path: Path | None, read_only: bool) -> duckdb.DuckDBPyConnection:
    """Connect to a hashtagdb file, creating it if need be; or to a new database in memory."""
    if path is None:
        connection = duckdb.connect()
        _create_schema(connection)
        with _open_cursor(connection) as cursor:
            definitions.create_shipped_definitions(cursor)
        return connection
    with OPEN_LOCK:
        if not read_only and (not path.exists() or _is_empty_file(path)):
            _create_file(path)
        return _open_file(path, read_only)


@contextmanager
def _open_cursor(connection: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a cursor on which no macro in the file can shadow a built-in function."""
    with connection.cursor() as cursor:
        cursor.execute("set autoinstall_known_extensions = false")
        cursor.execute("set python_enable_replacements = false")
        definitions.attach_shipped_catalog(cursor)
        cursor.execute("set search_path = ?", [build_search_path(get_catalog(connection))])
        yield cursor


def _is_empty_file(path: Path) -> bool:
    return path.is_file() and path.stat().st_size == 0


def _create_file(path: Path) -> None:
    """Build the file beside its place and move it in, so that a half-made one is never seen."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".hashtagdb-") as directory:
            temporary_path = Path(directory, "draft.duckdb")
            config = {"storage_compatibility_version": OLDEST_DUCKDB}
            with duckdb.connect(temporary_path, config=config) as connection:  # type: ignore[arg-type]
                _create_schema(connection)
                connection.checkpoint()  # closing would not report a failed write
            if not path.exists() or _is_empty_file(path):
                copy_permissions(path, temporary_path)
                temporary_path.replace(path)
    except OSError as error:
        raise HashtagDBError(
            f"Cannot create {path}: {error.strerror}. Choose an existing, writable directory."
        ) from error
    except duckdb.Error as error:
        raise HashtagDBError(f"Cannot create {path}: {error}") from error


def _create_schema(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(sql.read("schema/tables"))
    connection.execute("insert into _store.format values (?, null, false)", [FORMAT_VERSION])
    _upgrade_file(connection, get_catalog(connection), FORMAT_VERSION)


def _open_file(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    _require_duckdb_file(path)
    register_database_path(path)
    if not read_only and not os.access(path, os.W_OK):
        raise LockedError(f"{path} is not writable. Open it read-only, or work on a copy.")
    try:
        connection = duckdb.connect(path.absolute(), read_only=read_only)
    except duckdb.Error as error:
        raise _open_error(path, error) from error
    try:
        _prepare_file(connection, path, read_only)
    except BaseException as error:
        connection.close()
        if isinstance(error, duckdb.Error):
            raise _open_error(path, error) from error
        raise
    return connection


def _prepare_file(connection: duckdb.DuckDBPyConnection, path: Path, read_only: bool) -> None:
    """Validate the file, upgrade it unless `read_only`, and create the shipped definitions."""
    catalog = get_catalog(connection)
    schemas = connection.execute(
        "select database_name, schema_name from system.main.duckdb_schemas()"
    )
    if (catalog, "_store") not in schemas.fetchall():
        raise _build_foreign_file_error(path)
    with _open_cursor(connection) as cursor:
        _require_unaltered_tables(cursor, catalog, path)
        version, digest = _read_format(cursor, path)
        is_current = (version, digest) == (FORMAT_VERSION, definitions.compute_definitions_digest())
        if not (read_only or (is_current and _has_all_relations(cursor, catalog))):
            try:
                _upgrade_file(cursor, catalog, version)
            except (duckdb.IOException, duckdb.TransactionException) as error:
                raise LockedError(
                    f"Cannot upgrade {path}: {error}. Open it read-only, or work on a copy."
                ) from error
        definitions.create_shipped_definitions(cursor)
    if read_only and version < FORMAT_VERSION:
        with definitions.use_shipped_definitions(connection, catalog):
            for name in _MACROS_SINCE_FORMAT_1:
                connection.execute(sql.read_as_temporary(name))


def _has_all_relations(cursor: duckdb.DuckDBPyConnection, catalog: str) -> bool:
    """Return whether no public view or table has been dropped from `catalog`."""
    expected_names = {*definitions.list_view_names(), *_RESULT_TABLES}
    return expected_names <= definitions.read_stored_relations(cursor, catalog).keys()


def _require_unaltered_tables(cursor: duckdb.DuckDBPyConnection, catalog: str, path: Path) -> None:
    values = {"catalog": catalog, "public_tables": [*_RESULT_TABLES, "simulated_truth"]}
    for table_name, cause in cursor.execute(sql.read("schema/altered_tables"), values).fetchall():
        raise HashtagDBError(
            f"{path} was not opened: its table {table_name} {cause}, which would run SQL from the"
            " file. Undo that change in a DuckDB client, or load the data into a new database."
        )


def _build_foreign_file_error(path: Path) -> HashtagDBError:
    return HashtagDBError(
        f"{path} is a DuckDB file, but not a hashtagdb database, and was left as it is."
        " Give a new file name; you can ATTACH this one in SQL."
    )


def _require_duckdb_file(path: Path) -> None:
    """DuckDB would open a CSV or Parquet file as an in-memory database, and lose every load."""
    try:
        path.stat()
        is_database = is_database_file(path)
    except FileNotFoundError:
        raise HashtagDBError(
            f"There is no database at {path}. Check the path, or create it with `hashtagdb load`."
        ) from None
    except OSError as error:
        raise HashtagDBError(f"Cannot open {path} as a database: {error.strerror}.") from error
    if path.is_dir():
        raise HashtagDBError(f"Cannot open {path} as a database: it is a directory.")
    if not is_database:
        raise HashtagDBError(
            f"{path} is not a hashtagdb database. To read it as data, pass it as posts or follows."
        )


def _open_error(path: Path, error: duckdb.Error) -> HashtagDBError:
    if "Could not set lock" in str(error) or "used by another process" in str(error):
        holder = re.search(r"PID \d+", str(error))
        return LockedError(
            f"{path} is locked by another process{f' ({holder[0]})' if holder else ''}."
            " Close it there, or work on a copy."
        )
    if isinstance(error, duckdb.ConnectionException):
        return HashtagDBError(
            f"{path} is already open in this process with other settings, such as read_only."
            " Close that connection first."
        )
    return HashtagDBError(f"Cannot open {path}: {error}")


def _read_format(connection: duckdb.DuckDBPyConnection, path: Path) -> tuple[int, str]:
    """The file's format version and the digest of its views and macros, if it is readable."""
    try:
        [(version,)] = connection.execute("select format_version from _store.format").fetchall()
    except duckdb.CatalogException, duckdb.BinderException, ValueError:
        raise _build_foreign_file_error(path) from None
    if version > FORMAT_VERSION:
        raise HashtagDBError(
            f"{path} was written by a newer hashtagdb (format version {version}; this one reads"
            f" up to {FORMAT_VERSION}). Upgrade hashtagdb to open it."
        )
    [(digest,)] = connection.execute("select definitions from _store.format").fetchall()
    return version, digest


def _upgrade_file(cursor: duckdb.DuckDBPyConnection, catalog: str, version: int) -> None:
    """Migrate the tables from format `version` and store the definitions, in one transaction."""
    migrations = [f"migrations/format_{each}" for each in range(version + 1, FORMAT_VERSION + 1)]
    cursor.begin()
    for name in ("schema/results", *migrations):
        cursor.execute(
            definitions.qualify_created_names(sql.read(name), f"{quote_identifier(catalog)}.main")
        )
    definitions.store_definitions(cursor, catalog)
    cursor.execute(
        "update _store.format set format_version = ?, definitions = ?",
        [FORMAT_VERSION, definitions.compute_definitions_digest()],
    )
    cursor.commit()
