"""A snapshot of the public interface: commands, Python signatures, SQL macros and views.

It excludes annotations and help text. tests/test_recorded_results.py covers the result columns of
the Python methods.
"""

import dataclasses
import inspect
import typing

import typer

import hashtagdb
from hashtagdb import charts, similarity
from hashtagdb.cli.main import app
from tests.snapshot import assert_matches_snapshot

REQUIRED = "<required>"


def describe_command(command):
    """Return the arguments in order, and each option's flags, arity and default."""
    arguments, options = [], {}
    for parameter in command.params:
        default = REQUIRED if parameter.required else parameter.default
        if parameter.param_type_name == "argument":
            arguments.append({"nargs": parameter.nargs, "default": default})
        else:
            flags = " ".join(sorted([*parameter.opts, *parameter.secondary_opts]))
            arity = "flag" if parameter.is_flag else "repeated" if parameter.multiple else "value"
            options[flags] = [arity, default]
    return {"arguments": arguments, "options": dict(sorted(options.items()))}


def resolve_variadic_keywords(parameter):
    """Return the parameters that `**kwargs` accepts, as `rank` or `memes` declares them."""
    if typing.get_origin(parameter.annotation) is not typing.Unpack:
        declared = inspect.signature(hashtagdb.Database.memes).parameters.values()
        return [each for each in declared if each.kind == each.KEYWORD_ONLY]
    (typed_dict,) = typing.get_args(parameter.annotation)
    declared = inspect.signature(hashtagdb.Database.rank).parameters
    return [declared[name] for name in typed_dict.__annotations__]


def describe_signature(function):
    """Return the positional parameters in order and the keyword-only ones by name."""
    positional, keyword_only = [], {}
    for parameter in inspect.signature(function).parameters.values():
        default = REQUIRED if parameter.default is parameter.empty else parameter.default
        if parameter.kind == parameter.VAR_KEYWORD:
            resolved = resolve_variadic_keywords(parameter)
            keyword_only |= {each.name: each.default for each in resolved}
        elif parameter.kind == parameter.KEYWORD_ONLY:
            keyword_only[parameter.name] = default
        else:
            positional.append([parameter.name, default])
    return {"positional": positional, "keyword_only": dict(sorted(keyword_only.items()))}


def describe_columns(db, query):
    relation = db.connection.sql(query)
    return list(map("{} {}".format, relation.columns, relation.types, strict=True))


def test_commands_match_snapshot():
    program = typer.main.get_command(app)
    commands = {"hashtagdb": program} | dict(sorted(program.commands.items()))

    actual = {name: describe_command(command) for name, command in commands.items()}

    assert_matches_snapshot("commands", actual)


def test_python_interface_matches_snapshot(db):
    members = {name: getattr(db, name) for name in dir(db) if not name.startswith("_")}
    functions = {
        "connect": hashtagdb.connect,
        **{f"Database.{name}": member for name, member in members.items() if callable(member)},
        **{f"charts.{name}": getattr(charts, name) for name in charts.__all__},
        **{
            f"similarity.{name}": function
            for name, function in inspect.getmembers(similarity, inspect.isfunction)
            if function.__module__ == similarity.__name__ and not name.startswith("_")
        },
    }

    actual = {
        "exports": sorted(hashtagdb.__all__),
        "Database": [name for name, member in members.items() if not callable(member)],
        "Explanation": [field.name for field in dataclasses.fields(hashtagdb.Explanation)],
        "Run": [field.name for field in dataclasses.fields(hashtagdb.Run)],
    } | {name: describe_signature(function) for name, function in functions.items()}

    assert_matches_snapshot("python", actual)


def test_sql_interface_matches_snapshot(db):
    macros = db.sql("""
        select distinct function_name, function_type, parameters from duckdb_functions()
        where not internal and function_type like '%macro' and function_name not like 'aux_%'
        order by all
    """)
    relations = db.sql("""
        select table_name, table_type from information_schema.tables
        where table_catalog = current_database() and table_schema = 'main'
        order by all
    """)

    actual = {}
    for name, kind, parameters in macros.rows():
        actual[f"{name}()"] = {"kind": kind, "parameters": parameters}
        if kind == "table_macro":
            argument = "'x'" if parameters[0] == "tag" else ""
            actual[f"{name}()"]["columns"] = describe_columns(db, f"from {name}({argument})")
    for name, kind in relations.rows():
        actual[name] = {"kind": kind, "columns": describe_columns(db, f"from {name}")}

    assert_matches_snapshot("sql", actual)
