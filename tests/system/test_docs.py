"""The examples in the documentation run, and it mentions every option."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import duckdb
import polars as pl
import pytest
import typer

from hashtagdb.cli.main import app
from tests.helpers import run_subprocess

ROOT = Path(__file__).parents[2]
MANUAL = "\n".join(
    page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*"))]
)
# Matches `$ hashtagdb`, its arguments (quoted ones may span lines) and the output below them.
TRANSCRIPT_PATTERN = re.compile(r'^\$ hashtagdb ((?:"[^"]*"|[^"\n])*)\n((?:(?!\$ ).*\n)*)', re.M)


def find_examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def split_nonblank_lines(text):
    return [line.rstrip() for line in text.splitlines() if line.strip()]


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory, demo_dataset):
    directory = tmp_path_factory.mktemp("example_inputs")
    with chdir(directory):
        write_input_files(demo_dataset)
    return directory


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch, input_directory):
    shutil.copytree(input_directory, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def write_input_files(demo_dataset):
    demo_dataset[0].with_columns(lang=pl.lit("en")).write_csv("posts.csv")
    demo_dataset[1].write_csv("follows.csv")
    Path("campaigns.csv").write_text("tag,budget\n#Spread_Fast,10\n")
    Path("groups.csv").write_text("tag,group\nspread_fast,ours\nmatch_day,news\n")
    with duckdb.connect("crm.duckdb") as crm:
        crm.execute(
            "create table customers (account, segment) as select *, range % 3 from range(6000)"
        )
    Path("bots.txt").write_text("17\n")


def test_shell_examples_run_in_order():
    """Subprocesses expose a missing lazy import that an in-process call would hide."""
    lines = [line for block in find_examples("sh") for line in block.splitlines()]
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("hashtagdb ")]
    assert len(commands) >= 8
    for arguments in commands:
        result = run_subprocess(*arguments)
        assert result.returncode == 0, result.stderr


def test_tutorial_commands_print_documented_output(tmp_path, monkeypatch):
    """The tutorial starts in an empty directory. It may omit output lines, but not reorder them."""
    (tmp_path / "tutorial").mkdir()
    monkeypatch.chdir(tmp_path / "tutorial")
    monkeypatch.setenv("COLUMNS", "80")
    transcript = "".join(find_examples("console"))
    commands = TRANSCRIPT_PATTERN.findall(transcript)
    assert len(commands) == len(re.findall(r"^\$ ", transcript, re.M)) > 0

    for arguments, expected_output in commands:
        result = run_subprocess(*shlex.split(arguments))
        assert result.returncode == 0, result.stderr
        remaining_lines = iter(split_nonblank_lines(result.stdout + result.stderr))
        for expected_line in split_nonblank_lines(expected_output):
            assert expected_line in remaining_lines, result.stdout

    [expected_export] = find_examples("csv")
    assert Path("export.csv").read_text(encoding="utf-8").startswith(expected_export)
    assert "March hashtags" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("code", find_examples("python"))
@pytest.mark.usefixtures("demo_path")
def test_python_examples_run(code, capsys):
    exec(code, {})
    assert "viral" in capsys.readouterr().out


@pytest.mark.parametrize("query", find_examples("sql"))
def test_sql_examples_return_rows(ranked_database, ranked_database_path, query):
    assert not ranked_database.sql(query).is_empty()
    if query.startswith("-- duckdb"):
        ranked_database.close()
        with duckdb.connect(ranked_database_path, read_only=True) as plain_client:
            assert plain_client.execute(query).fetchall()


@pytest.mark.parametrize("command", typer.main.get_command(app).commands.values(), ids=str)
def test_every_option_is_documented(command):
    names = {name for option in command.params for name in option.opts if name.startswith("--")}
    assert names <= set(re.findall(r"--[a-z-]+", MANUAL))


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_relative_links_resolve():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        text = page.read_text(encoding="utf-8")
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in find_anchors(target), (page.name, path, anchor)
