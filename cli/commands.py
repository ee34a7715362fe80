"""The Typer commands: one generated from each analysis, and `demo`, `compact` and `sql`.

Everything that runs a command is imported lazily, so that `--help` loads neither DuckDB nor polars.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer
from attrs import NOTHING, Attribute

from hashtagdb import Database, HashtagDBError
from hashtagdb.analysis.definition import Analysis, list_analyses
from hashtagdb.cli.parameters import (
    OUTPUT_PARAMETERS,
    PART_PARAMETER,
    RESOURCE_PARAMETERS,
    apply_resource_options,
    build_option_parameter,
    build_parameter,
    pop_arguments,
)
from hashtagdb.loading.load import InputOptions
lazy from hashtagdb.cli import sql_shell
lazy from hashtagdb.cli.invocation import Invocation
lazy from hashtagdb.cli.output import Destination
lazy from hashtagdb.cli.reports import registry
lazy from hashtagdb.cli.reports.loading import run_compact
lazy from hashtagdb.cli.reports.ranking import run_demo

_DATABASE_HELP = "The database file."
_PYTHON_ONLY_ANALYSES = ("activity",)


@dataclass(frozen=True)
class CommandStyle:
    """How a command differs from the default one for its analysis.

    Attributes:
        examples: The arguments of each example in `--help`.
        database_help: If set, the command requires a database, and has no one-shot load.
        parameters: Its parameters besides the analysis's options.
        defaults: The defaults that differ from the method's, by option name.
        omitted: The options that only the method has.
    """

    examples: Sequence[str] = ("study.duckdb",)
    database_help: str | None = None
    parameters: Sequence[Parameter] = OUTPUT_PARAMETERS
    defaults: Mapping[str, object] = field(default_factory=dict)
    omitted: Sequence[str] = ()


_STYLES = {
    "load": CommandStyle(
        ["study.duckdb --posts 'raw/*.jsonl.gz' --follows edges.txt"],
        database_help="The database file, which is created if it is missing.",
        parameters=(),
    ),
    "info": CommandStyle(database_help=_DATABASE_HELP),
    "rank": CommandStyle(["study.duckdb --last 7d", "--posts posts.csv --follows edges.csv"]),
    "influencers": CommandStyle(["study.duckdb '#metoo'"], omitted=["min_users", "tags"]),
    "explain": CommandStyle(
        ["study.duckdb '#metoo'"],
        parameters=[PART_PARAMETER, *OUTPUT_PARAMETERS],
        defaults={"top": None},
    ),
    "transmissions": CommandStyle(["study.duckdb '#metoo' --gephi -o edges.csv"]),
    "trend": CommandStyle(["study.duckdb --period 7d --every 1d"]),
    "groups": CommandStyle(["study.duckdb groups.csv"]),
    "report": CommandStyle(
        ["study.duckdb -o report.html"], parameters=(), defaults={"output": "report.html"}
    ),
    "simulate": CommandStyle(
        ["trial.duckdb --graph study.duckdb"],
        database_help="A new database, or one with only follows.",
    ),
    "evaluate": CommandStyle(
        ["study.duckdb --truth ratings.csv", "study.duckdb --step 1h,6h --lookback 2,8"]
    ),
}


def add_commands(app: typer.Typer) -> None:
    _add_demo_command(app)
    for name, analysis in list_analyses(Database).items():
        if name not in _PYTHON_ONLY_ANALYSES:
            _add_analysis_command(app, name, analysis, _STYLES.get(name, CommandStyle()))
    _add_compact_command(app)
    _add_sql_command(app)


def _add_command(
    app: typer.Typer,
    name: str,
    paragraphs: Sequence[str],
    parameters: Sequence[Parameter],
    run: Callable[[dict[str, Any], dict[str, Any]], None],
) -> None:
    """Add a command that calls `run` with the values of `parameters` and the resource limits."""

    def run_command(**values: Any) -> None:
        limits = apply_resource_options(values)
        run(values, limits)

    parameters = [*parameters, *RESOURCE_PARAMETERS]
    vars(run_command)["__signature__"] = Signature(parameters)
    run_command.__annotations__ = {each.name: each.annotation for each in parameters}
    app.command(name, help="\n\n".join(paragraphs))(run_command)


def _add_analysis_command(
    app: typer.Typer, name: str, analysis: Analysis, style: CommandStyle
) -> None:
    required = next((each for each in analysis.options if each.default is NOTHING), None)
    options = [
        each for each in analysis.options if each is not required and each.name not in style.omitted
    ]
    input_options = [] if style.database_help else InputOptions.list_fields()

    def run(values: dict[str, Any], limits: dict[str, Any]) -> None:
        arguments, input_paths = pop_arguments(values, options)
        input_arguments, one_shot_paths = pop_arguments(values, input_options)
        database = values.pop("database")
        if required:
            database, arguments[required.name] = _split_operands(database, required, one_shot_paths)
            input_paths += [arguments[required.name]] * required.metadata.get("reads_files", False)
        # Options and destination are validated before a one-shot load, which may take long.
        invocation = Invocation(
            analysis=analysis,
            options=analysis.options_type.from_arguments(**arguments),
            database=database,
            input_options=InputOptions.from_arguments(**input_arguments),
            destination=_parse_destination(values, [database, *input_paths, *one_shot_paths]),
            limits=limits,
            values=values,
        )
        registry.get_report(name)(invocation)

    parameters = [
        _build_database_parameter(style, required),
        *(build_option_parameter(each, style.defaults) for each in options),
        *style.parameters,
        *(build_option_parameter(each, {}) for each in input_options),
    ]
    summary = analysis.description.partition("\n")[0]
    examples = [f"hashtagdb {name} {example}" for example in style.examples]
    _add_command(app, name, [summary, *examples], parameters, run)


def _build_database_parameter(style: CommandStyle, required: Attribute[Any] | None) -> Parameter:
    """Return the positional parameter: the database, and then the `required` option, if any."""
    if style.database_help:
        argument = typer.Argument(help=style.database_help)
        return build_parameter("database", Annotated[Path, argument], Parameter.empty)
    if required is None:
        argument = typer.Argument(help="The database file; or give --posts and --follows.")
        return build_parameter("database", Annotated[Path | None, argument])
    argument = typer.Argument(
        metavar=f"[DATABASE] {required.metadata['metavar']}",
        help=f"The database file, unless --posts is given. {required.metadata['summary']}",
    )
    return build_parameter("database", Annotated[list[str] | None, argument])


def _split_operands(
    operands: list[str] | None, required: Attribute[Any], one_shot_paths: list[str]
) -> tuple[Path | None, str]:
    """Return the database, which a one-shot command lacks, and the value of `required`."""
    match operands:
        case [database, value]:
            return Path(database), value
        case [value] if one_shot_paths:
            return None, value
    hint = " A tag with # needs quotes: '#metoo'." if required.name == "tag" else ""
    raise HashtagDBError(
        f"Give a database file and one {required.name}, or a {required.name} and --posts.{hint}"
    )


def _parse_destination(
    values: Mapping[str, Any], input_paths: Sequence[str | Path | None]
) -> Destination:
    return Destination.from_options(values.get("format"), values.get("output"), input_paths)


def _add_demo_command(app: typer.Typer) -> None:
    def run(values: dict[str, Any], limits: dict[str, Any]) -> None:
        database = values["database"]
        run_demo(database, values["seed"], _parse_destination(values, [database]), limits)

    database = typer.Argument(help="A new file to keep the data in.")
    seed = typer.Option(min=0, help="Simulate another network.")
    parameters = [
        build_parameter("database", Annotated[Path | None, database]),
        build_parameter("seed", Annotated[int, seed], 0),
        *OUTPUT_PARAMETERS,
    ]
    summary = "Rank a simulated network, whose tags are named after what happened to them."
    _add_command(app, "demo", [summary], parameters, run)


def _add_compact_command(app: typer.Typer) -> None:
    paragraphs = [
        "Rewrite a database file without the bytes of deleted and unloaded rows.",
        "hashtagdb compact study.duckdb",
    ]
    parameters = [_build_database_parameter(CommandStyle(database_help=_DATABASE_HELP), None)]
    _add_command(
        app,
        "compact",
        paragraphs,
        parameters,
        lambda values, limits: run_compact(values["database"], limits),
    )


def _add_sql_command(app: typer.Typer) -> None:
    def run(values: dict[str, Any], limits: dict[str, Any]) -> None:
        database, query, parameters = values["database"], values["query"], values["parameters"]
        if query is not None:
            input_paths = [database, *sql_shell.list_possible_paths(query, parameters)]
            destination = _parse_destination(values, input_paths)
            sql_shell.run_query(database, query, parameters, destination, limits)
        elif values["output"] is None:
            sql_shell.run_repl(database, _parse_destination(values, []), limits)
        else:
            raise HashtagDBError(
                "--output needs a query. At the prompt, use COPY (…) TO 'file.csv'."
            )

    paragraphs = [
        "Run SQL on a database, with spread() and the other macros at hand.",
        'hashtagdb sql study.duckdb "from spread() where verdict = ?" viral',
    ]
    query = typer.Argument(help="The SQL to run; without it, a prompt.")
    values = typer.Argument(help="Values for the query's ? marks.")
    parameters = [
        _build_database_parameter(CommandStyle(database_help=_DATABASE_HELP), None),
        build_parameter("query", Annotated[str | None, query]),
        build_parameter("parameters", Annotated[list[str] | None, values]),
        *OUTPUT_PARAMETERS,
    ]
    _add_command(app, "sql", paragraphs, parameters, run)
