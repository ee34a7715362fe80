"""The one place that runs the project's SQL, and that stops it on Ctrl-C."""

import functools
import logging
import threading
import time
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import polars as pl
import pyarrow as pa
from duckdb.func import PythonUDFType

from hashtagdb import sql
from hashtagdb.errors import HashtagDBError

_LOGGER = logging.getLogger("hashtagdb")

_ON_DEMAND = ("table", "view")  # the materializations that a session builds by itself

# Called with what is being done, and the share of it that is finished if that is known.
ProgressCallback = Callable[[str, float | None], None]

# The in-memory catalog that `definitions` fills. No file or schema can have this name.
SHIPPED_CATALOG = f"_hashtagdb_{uuid.uuid4().hex[:8]}"


def quote_identifier(identifier: str) -> str:
    """A column name as SQL. Names cannot be bound as values."""
    return '"' + identifier.replace('"', '""') + '"'


def get_catalog(connection: duckdb.DuckDBPyConnection) -> str:
    """Return the name of the default database of `connection`."""
    [(catalog,)] = connection.execute("select system.main.current_database()").fetchall()
    return str(catalog)


def build_search_path(catalog: str, user_path: str = "") -> str:
    """Return a search path on which built-in and shipped names precede those in `catalog`.

    On this path `current_database()` is `system`, so CREATE needs `temp`, `_store` or `catalog`.
    """
    entries = ["system.main", "system.pg_catalog", f"{SHIPPED_CATALOG}.main", user_path]
    entries += [f"{quote_identifier(catalog)}.main", f"{quote_identifier(catalog)}._store"]
    return ",".join(filter(None, entries))


class Engine:
    """What all work on one connection shares: its UDFs, its progress and its cancellation."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        read_only: bool,
        on_progress: ProgressCallback | None,
    ) -> None:
        # DuckDB holds the UDFs and they hold this engine. A strong reference back would keep the
        # file locked for ever unless `close` was called.
        self.connection: duckdb.DuckDBPyConnection = weakref.proxy(connection)
        self.read_only = read_only
        self.catalog = get_catalog(connection)
        paths = connection.execute("select database_name, path from system.main.duckdb_databases()")
        path = dict(paths.fetchall())[self.catalog]
        self.path = Path(path) if path else None
        self.threads, self.memory_bytes = 1, 0  # each session reads them from DuckDB
        self.report: ProgressCallback = on_progress or (lambda _activity, _done: None)
        self.last_udf_error: HashtagDBError | None = None
        # A query may call spread() twice, on different threads.
        self.write_lock = threading.RLock()
        self._cancelled = threading.Event()
        self._this_thread = threading.local()
        self._cursors: set[duckdb.DuckDBPyConnection] = set()
        # UDFs belong to the file, not the connection, so each connection needs names of its own.
        self._udf_prefix = f"_hashtagdb_{uuid.uuid4().hex[:8]}_"
        self._set_up(self.connection)

    @property
    def is_in_query(self) -> bool:
        """Whether this thread is inside a UDF, and so must leave the user's connection alone."""
        return getattr(self._this_thread, "is_in_udf", False)

    def add_udf(
        self,
        name: str,
        function: Callable[..., Any],
        parameters: list[str],
        result: str,
        is_costly: bool = False,
    ) -> None:
        """Register an Arrow UDF. The project's SQL calls it as `_udf_` and its name."""

        @functools.wraps(function)
        def call_function(*arguments: Any) -> Any:
            was_in_udf, self._this_thread.is_in_udf = self.is_in_query, True
            try:
                return function(*arguments)
            except HashtagDBError as error:
                self.last_udf_error = error  # DuckDB would pass on only its text, with a traceback
                raise
            finally:
                self._this_thread.is_in_udf = was_in_udf

        self.connection.create_function(
            self._udf_prefix + name,
            call_function,
            [self.connection.sqltype(parameter) for parameter in parameters],
            self.connection.sqltype(result),
            type=PythonUDFType.ARROW,
            side_effects=is_costly,  # or DuckDB would call it while planning, to fold a constant
        )

    def add_macro(self, name: str) -> None:
        """Give the user's connection the temporary macro of that name in sql/session/."""
        self.connection.execute(self.read_sql(f"session/{name}"))

    def read_sql(self, name: str) -> str:
        return sql.read(name).replace("_udf_", self._udf_prefix)

    @contextmanager
    def session(self) -> Iterator[Session]:
        """A cursor of our own. Its temporary tables vanish with it and never meet the user's."""
        cursor = self.connection.cursor()
        self._cursors.add(cursor)
        try:
            self._set_up(cursor)
            cursor.execute("set python_enable_replacements = false")
            cursor.execute("set search_path = ?", [build_search_path(self.catalog)])
            session = Session(cursor, self)
            session.refresh_resource_limits()
            yield session
        finally:
            self._cursors.discard(cursor)
            cursor.close()

    def run_interruptibly[Result](self, work: Callable[[], Result]) -> Result:
        """Do `work` on another thread, so that this one is free to hear Ctrl-C and stop it."""
        self.last_udf_error = None
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            try:
                while not wait([future], timeout=0.1).done:
                    pass
            except BaseException:  # Ctrl-C, or an exception from another signal's handler
                self._cancelled.set()
                while not wait([future], timeout=0.01).done:
                    self._interrupt_queries()
                raise
            finally:
                self._cancelled.clear()
        try:
            return future.result()
        except duckdb.OutOfMemoryException as error:
            raise HashtagDBError(
                f"{str(error).splitlines()[0]}. Raise memory_limit, or lower threads."
            ) from error
        except duckdb.Error as error:
            message = str(error).removeprefix("Invalid Input Error: ")  # as error() in SQL gives
            raise self.last_udf_error or HashtagDBError(message) from error

    def stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise duckdb.InterruptException("Interrupted")

    def _interrupt_queries(self) -> None:
        for connection in [self.connection, *self._cursors.copy()]:
            with suppress(duckdb.ConnectionException):  # it has just been closed
                connection.interrupt()

    def _set_up(self, connection: duckdb.DuckDBPyConnection) -> None:
        connection.execute("set timezone = 'UTC'; set enable_progress_bar = false")


class _Relation(NamedTuple):
    """A temporary table or view that exists and is up to date."""

    inputs: tuple[str, ...] = ()
    parameters: frozenset[str] = frozenset()
    view_query: str | None = None  # None for a table


class Session:
    """Runs the files of sql/ on one cursor, and builds the relations that they depend on."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection, engine: Engine) -> None:
        self.cursor = cursor
        self.engine = engine
        self._parameters: dict[str, object] = {}
        self._relations: dict[str, _Relation] = {}  # each follows its inputs

    def execute(self, statement: str, /, **values: object) -> duckdb.DuckDBPyConnection:
        with self._track_statement(statement):
            return self.cursor.execute(statement, values or None)

    @contextmanager
    def _track_statement(self, statement: str) -> Iterator[None]:
        """Check for cancellation, then log `statement` and its duration, without bound values."""
        self.engine.stop_if_cancelled()
        start_time = time.perf_counter()
        try:
            yield
        finally:
            _LOGGER.debug("%.3f s\n%s", time.perf_counter() - start_time, statement.strip())

    def refresh_resource_limits(self) -> None:
        """Read what DuckDB may use now, and leave a query room to spill."""
        limits = self.cursor.execute(sql.read("statements/limits")).fetchall()
        [(self.engine.threads, self.engine.memory_bytes)] = limits
        # On one or two threads, DuckDB doubles a hash table before it thinks of spilling.
        self.cursor.execute("set operator_memory_limit = ?", [f"{self.engine.memory_bytes // 2}B"])

    def query_count(self, statement: str, /, **values: object) -> int:
        """Return the one number that `statement` returns, such as a count of changed rows."""
        return int(self.execute(statement, **values).fetchall()[0][0])

    def query_frame(self, statement: str, /, **values: object) -> pl.DataFrame:
        with self._track_statement(statement):
            rows: pl.DataFrame = self.cursor.sql(statement, params=values or None).pl()
        return rows

    def query_arrow(self, statement: str, /, **values: object) -> pa.Table:
        with self._track_statement(statement):
            return self.cursor.sql(statement, params=values or None).to_arrow_table()

    def execute_file(self, name: str, /, **values: object) -> None:
        """Execute the file `name`. `values` override the session's parameters for this call."""
        self.execute(self.engine.read_sql(name), **self._prepare_file(name, values))

    def execute_write(self, name: str, /, **values: object) -> int:
        """Execute an insert or update, and return the number of rows that it changed."""
        return self.query_count(self.engine.read_sql(name), **self._prepare_file(name, values))

    def fetch_frame(self, name: str, /, **values: object) -> pl.DataFrame:
        """Return the rows of `name`. With `values`, they are computed for this call only."""
        is_materialized = name in self._relations or sql.get_materialization(name) in _ON_DEMAND
        if is_materialized and not values:
            self.build_relations(name)
            return self.query_frame(f"from {name}")
        return self.query_frame(self.engine.read_sql(name), **self._prepare_file(name, values))

    def fetch_row(self, name: str, /, **values: object) -> dict[str, Any]:
        """Return the first row of `name` by column name, or an empty dict if there is none."""
        return next(self.fetch_frame(name, **values).iter_rows(named=True), {})

    def fetch_arrow(self, name: str) -> pa.Table:
        """Return the rows of the table or view `name`."""
        self.build_relations(name)
        return self.query_arrow(f"from {name}")

    def count_rows(self, name: str, condition: str = "true") -> int:
        """Return the number of rows of the table or view `name` that meet the SQL `condition`."""
        self.build_relations(name)
        return self.query_count(f"select count(*) from {name} where {condition}")

    def set_parameters(self, **values: object) -> None:
        """Set the values of `$name` in all files, and drop the relations that used other values."""
        previous = self._parameters
        changed = {name for name in values if name in previous and previous[name] != values[name]}
        self._parameters = previous | values
        self.drop_relations(
            name for name, relation in self._relations.items() if relation.parameters & changed
        )

    def build_relations(self, *names: str, consumer: str = "The caller") -> None:
        """Create those of the tables and views `names` that are missing, after their inputs."""
        for name in names:
            if name in self._relations:
                continue
            if (materialization := sql.get_materialization(name)) not in _ON_DEMAND:
                raise LookupError(
                    f"{consumer} depends on {name}, which is not registered in this session and"
                    " has no file with `materialize: table` or `materialize: view`."
                )
            if materialization == "table":
                self.materialize_relation(name)
            else:
                self.define_view(name)

    def drop_relations(self, names: Iterable[str]) -> None:
        """Drop the relations `names` and their dependents, so that their next use rebuilds them."""
        stale, statements = set(names), []
        for name, relation in list(self._relations.items()):
            if name in stale or stale.intersection(relation.inputs):
                stale.add(name)
                del self._relations[name]
                kind = "table" if relation.view_query is None else "view"
                statements.append(f"drop {kind} if exists temp.main.{name}")
        if statements:
            self.execute(";\n".join(statements))

    def materialize_relation(
        self, name: str, table: str | None = None, /, **values: object
    ) -> None:
        """Store the rows of the file `name` in the temporary `table`, by default named after it."""
        table, statement = table or name.rpartition("/")[2], sql.compile_statement(name)
        values = self._prepare_file(name, values)
        relation = _Relation(statement.inputs, statement.parameters)
        self._create_relation(table, self.engine.read_sql(name), relation, values)

    def define_view(self, name: str) -> None:
        """Create a temporary view from the file `name`, and named after it."""
        inputs = sql.compile_statement(name).inputs
        self.register_view(name.rpartition("/")[2], self.engine.read_sql(name), *inputs)

    def append_rows(self, name: str, is_first: bool) -> None:
        """Append the rows of the file `name` to its table, which `is_first` replaces.

        The table outlives the relations that its rows were computed from.
        """
        query, values = self.engine.read_sql(name), self._prepare_file(name, {})
        if is_first:
            self._create_relation(name, query, _Relation(), values)
        else:
            self._drop_dependents(name)
            self.execute(f"insert into {name}\n{query}", **values)

    def register_table(self, name: str, rows: pl.DataFrame | pa.Table) -> None:
        """Copy `rows` into the temporary table `name`. It takes precedence over a file `name`."""
        table = rows.rechunk().to_arrow() if isinstance(rows, pl.DataFrame) else rows
        self.cursor.register("registered_rows", table)
        self._create_relation(name, "from registered_rows", _Relation(), {})
        self.cursor.unregister("registered_rows")

    def register_view(self, name: str, query: str, *inputs: str) -> None:
        """Create the temporary view `name`, whose `query` reads the relations `inputs`."""
        self.build_relations(*inputs, consumer=name)
        self._create_relation(name, query, _Relation(inputs, view_query=query), {})

    def bind_relation(self, name: str, target: str) -> None:
        """Make `name` stand for the relation `target`, until `target` is replaced or dropped."""
        if self._relations.get(name, _Relation()).view_query != f"from {target}":
            self.register_view(name, f"from {target}", target)

    @contextmanager
    def clone(self) -> Iterator[Session]:
        """Yield a session for another thread, with copies of the parameters and relations."""
        with self.engine.session() as cloned_session:
            for name, relation in self._relations.items():
                if relation.view_query is None:
                    cloned_session.register_table(name, self.fetch_arrow(name))
                else:
                    cloned_session.register_view(name, relation.view_query)
            cloned_session._parameters = self._parameters.copy()
            cloned_session._relations = self._relations.copy()
            yield cloned_session

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. After an error, closing the cursor rolls back."""
        self.execute("begin")
        yield
        self.execute("commit")

    def _prepare_file(self, name: str, values: dict[str, object]) -> dict[str, object]:
        """Build the inputs of the file `name`, and return the values to bind in it."""
        statement = sql.compile_statement(name)
        self.build_relations(*statement.inputs, consumer=name)
        shared_names = statement.parameters & self._parameters.keys()
        return {parameter: self._parameters[parameter] for parameter in shared_names} | values

    def _create_relation(
        self, name: str, query: str, relation: _Relation, values: dict[str, object]
    ) -> None:
        self.drop_relations([name])
        kind = "table" if relation.view_query is None else "view"
        self.execute(f"create or replace temp {kind} {name} as\n{query}", **values)
        self._relations[name] = relation

    def _drop_dependents(self, name: str) -> None:
        self.drop_relations(
            other for other, relation in self._relations.items() if name in relation.inputs
        )
