"""SQL table macros that run an analysis in a Python UDF."""

import json

import pyarrow as pa
from attrs import NOTHING

from hashtagdb.analysis.definition import Analysis, Macro
from hashtagdb.engine.definitions import RESULTS_SCHEMA
from hashtagdb.engine.session import Engine, quote_identifier


def create_macro(engine: Engine, analysis: Analysis, macro: Macro) -> None:
    """Create `macro` on the user's connection. A null argument selects the option's default."""
    compute = macro.compute or analysis.compute

    def compute_rows(calls: pa.ChunkedArray) -> pa.ChunkedArray:
        options = (
            analysis.options_type.from_arguments(**json.loads(call)) for call in calls.to_pylist()
        )
        return pa.chunked_array(
            compute(engine, each)[1].to_struct().implode().to_arrow() for each in options
        )

    # The macro passes its arguments to the UDF as JSON, and unnests the returned list of rows.
    columns = macro.columns or _read_columns(engine, macro.results_table)
    engine.add_udf(macro.name, compute_rows, ["varchar"], f"struct({columns})[]", is_costly=True)
    options = analysis.options_type.list_fields()
    required = [option.name for option in options if option.default is NOTHING]
    optional = [option.name for option in options if option.name not in macro.omitted]
    names = dict.fromkeys([*required, *macro.released_parameters.split(), *optional])
    parameters = (
        quote_identifier(name) + ("" if name in required else " := null") for name in names
    )
    engine.connection.execute(
        engine.read_sql("session/analysis_macro")
        .replace("_name_", macro.name)
        .replace("_parameters_", ", ".join(parameters))
        .replace("_arguments_", ", ".join(f"'{name}', {quote_identifier(name)}" for name in names))
    )


def _read_columns(engine: Engine, table_name: str) -> str:
    """Return the columns of a table of results, without `run_id`, as the fields of a struct."""
    rows = engine.connection.sql(f"select * exclude (run_id) from {RESULTS_SCHEMA}.{table_name}")
    return ", ".join(map("{} {}".format, rows.columns, rows.types, strict=True))
