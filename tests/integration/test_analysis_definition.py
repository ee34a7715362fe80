"""One declaration gives an analysis its method, its command and its SQL macro."""

import inspect
import logging

import polars as pl
import pytest
import typer
from attrs import evolve, field, frozen

import hashtagdb
from hashtagdb import Database, HashtagDBError
from hashtagdb.analysis import parsers
from hashtagdb.analysis.definition import Macro, define_analysis, list_analyses
from hashtagdb.analysis.options import BaseOptions, FilterOptions, describe_option, wrap_parsers
from hashtagdb.cli.commands import add_commands
from tests.helpers import run_cli


@frozen(kw_only=True, field_transformer=wrap_parsers)
class SquareOptions(BaseOptions):
    row_count: int = field(
        default=2,
        converter=parsers.parse_integer,
        metadata=describe_option("Output", "N", "The number of squares."),
    )


@define_analysis(SquareOptions, macros=[Macro(name="squares", columns="square bigint")])
def list_squares(_engine, options):
    """List the first squares."""
    return None, pl.DataFrame({"square": [index**2 for index in range(options.row_count)]})


@pytest.fixture
def extended_database(monkeypatch):
    monkeypatch.setattr(Database, "squares", list_squares, raising=False)
    with hashtagdb.connect() as database:
        yield database


def test_new_analysis_has_method_and_macro(extended_database):
    assert extended_database.squares(row_count=3).rows() == [(0,), (1,), (4,)]
    assert extended_database.sql("from squares(row_count := 3)").rows() == [(0,), (1,), (4,)]
    assert extended_database.squares(row_count=None).rows() == [(0,), (1,)]
    assert extended_database.sql("from squares()").rows() == [(0,), (1,)]


@pytest.mark.usefixtures("extended_database")
def test_new_analysis_has_command(tmp_path, capsys):
    path = tmp_path / "empty.duckdb"
    hashtagdb.connect(path).close()
    app = typer.Typer()
    add_commands(app)

    app(["squares", str(path), "--row-count", "3", "--format", "csv"], standalone_mode=False)

    assert capsys.readouterr().out == "square\n0\n1\n4\n"


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [({"row_count": 0}, "row_count must be at least 1"), ({"rows": 1}, "Unknown option 'rows'")],
)
def test_invalid_argument_raises_error_with_option_name(
    extended_database, arguments, expected_message
):
    with pytest.raises(HashtagDBError, match=expected_message):
        extended_database.squares(**arguments)


@pytest.mark.parametrize("name", list_analyses(Database))
def test_method_docstring_describes_each_parameter(name):
    method = getattr(Database, name)
    _, *parameter_names = inspect.signature(method).parameters

    assert [each for each in parameter_names if f"\n    {each}: " not in method.__doc__] == []


def test_copying_options_does_not_read_user_id_as_file(tmp_path):
    path = tmp_path / "users.txt"
    path.write_text("notes.txt\n")

    options = evolve(FilterOptions(exclude_users=path), last="7d")

    assert options.exclude_users == ("notes.txt",)


@pytest.mark.parametrize("arguments", [("--verbose", "info"), ("info", "--verbose")])
def test_verbose_logs_sql_until_command_ends(tmp_path, arguments):
    path = tmp_path / "empty.duckdb"
    hashtagdb.connect(path).close()

    assert "_store" in run_cli(*arguments, path).stderr
    assert "_store" not in run_cli("info", path).stderr
    assert not logging.getLogger("hashtagdb").handlers
