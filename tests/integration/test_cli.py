"""The commands, run as a user runs them."""

import io
import json
import os
import re
import subprocess
import sys

import polars as pl
import pytest
from rich.cells import cell_len

import hashtagdb
from tests.helpers import (
    build_follows,
    build_posts,
    convert_delay_to_seconds,
    run_cli,
    run_subprocess,
)

AT_80_COLUMNS = os.environ | {"COLUMNS": "80"}


@pytest.fixture
def files(tmp_path, demo_dataset, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo_dataset[0].write_csv("posts.csv")
    demo_dataset[1].write_parquet("follows.parquet")
    return ["--posts", "posts.csv", "--follows", "follows.parquet"]


def test_load_info_rank_and_sql_commands_share_database_file(files):
    assert "Posts: 6,523 added" in run_subprocess("load", "s.duckdb", *files).stderr
    info = run_subprocess("info", "s.duckdb", "--format", "json")
    assert json.loads(info.stdout)[0]["tags"] == 10
    table = run_subprocess("rank", "s.duckdb", "--top", "2")
    assert "spread_fast" in table.stdout
    assert "spread_slowly" not in table.stdout
    assert "Period: 2024-03-01 00:08 to 2024-03-30 23:55 UTC\nModel: continuous." in table.stderr
    query = "select count(*) as n from latest_spread where verdict = ?"
    assert run_subprocess("sql", "s.duckdb", query, "viral", "--format", "csv").stdout == "n\n3\n"
    assert "120 steps of 6h" in run_cli("rank", "s.duckdb", "--model", "ipsi+").stderr


def test_one_shot_rank_matches_method_and_leaves_no_file(files, tmp_path, demo_database):
    (tmp_path / "bots.txt").write_text("1\r\n2\r\n")
    before = set(tmp_path.iterdir())
    arguments = "--model ipsi+s --last 20d --exclude-users bots.txt,3 -o out.parquet"
    run_cli("rank", *files, *arguments.split(), check=True)
    expected = demo_database.rank("ipsi+s", last="20d", exclude_users=[1, 2, 3])
    assert pl.read_parquet("out.parquet").equals(expected)
    assert {path.name for path in set(tmp_path.iterdir()) - before} <= {
        "out.parquet",
        "study.duckdb.wal",
    }


@pytest.mark.parametrize(("name", "read"), [("csv", pl.read_csv), ("json", pl.read_json)])
def test_data_formats_hold_every_row_and_digit(demo_path, name, read):
    printed = read(io.StringIO(run_cli("rank", demo_path, "--format", name).stdout))
    with hashtagdb.connect(demo_path) as db:
        assert printed.rows() == convert_delay_to_seconds(db.rank()).rows()


def test_table_aligns_wide_and_long_tags_in_80_columns(tmp_path):
    tags = ["短い", "とても長い日本語のハッシュタグ" * 3, "long" * 30]
    with hashtagdb.connect(tmp_path / "s.duckdb") as db:
        db.load(
            build_posts(*[(u, tag, u) for tag in tags for u in range(12)]), build_follows((1, 0))
        )
    lines = run_cli("rank", tmp_path / "s.duckdb", env=AT_80_COLUMNS).stdout.splitlines()
    assert max(map(cell_len, lines)) <= 80
    rows = [line for line in lines[: lines.index("")] if "unclear" in line]
    assert len(rows) == 3
    assert len({cell_len(row[: row.index("unclear")]) for row in rows}) == 1
    assert "…" not in "".join(lines)


@pytest.mark.parametrize(
    ("tag_length", "column_count", "optional_headings"),
    [
        (15, 100, {"R", "activity", "range"}),
        (15, 80, {"activity", "range"}),
        (24, 80, {"range"}),
        (70, 80, {"range"}),
        (24, 76, {"activity"}),
        (24, 70, set()),
    ],
)
def test_rank_table_drops_optional_columns_before_folding_a_tag(
    ranked_database_path, tag_length, column_count, optional_headings
):
    tag = "w" * tag_length
    with hashtagdb.connect(ranked_database_path) as db:
        for table in ("_store.tags", "spread_results"):
            db.sql(f"update {table} set tag = ? where tag = 'spread_fast'", [tag])
    environment = os.environ | {"COLUMNS": str(column_count)}
    output = run_cli("rank", ranked_database_path, env=environment, check=True).stdout
    table, legend = output.split("\n\n")
    headings = {*table.splitlines()[0].split()}
    assert max(map(cell_len, output.splitlines())) <= column_count
    assert headings >= {"tag", "verdict", "ρ", "net", "delay", "users"}
    assert headings & {"R", "activity", "range"} == optional_headings
    assert {line.split()[0] for line in legend.splitlines()} & {"R", "activity"} <= headings
    assert tag[:24] in table
    assert "".join(re.findall(r"\bw+\b", table)) == tag
    assert "…" not in output


def test_demo_keeps_its_data_only_in_a_new_file(tmp_path):
    assert "拡散希望" in run_subprocess("demo", tmp_path / "demo.duckdb").stdout
    assert "only in a new file" in run_subprocess("demo", tmp_path / "demo.duckdb").stderr


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("rank", "Nothing to analyse"),
        ("rank missing.duckdb", "no database at missing.duckdb"),
        ("rank posts.csv", "not a hashtagdb database"),
        ("rank --posts posts.csv", "no follow graph"),
        ("rank study.duckdb --posts posts.csv", "either a database"),
        ("rank study.duckdb --model sir", "Unknown model"),
        ("rank study.duckdb --exclude-users bots.txt", "Cannot find the exclude_users file"),
        ("rank study.duckdb -o study.duckdb --format csv", "would overwrite study.duckdb"),
        ("rank --posts p*.csv --follows follows.parquet -o posts.csv", "would overwrite posts.csv"),
        ("rank study.duckdb -o out.xlsx", "Cannot tell the format"),
        ("rank study.duckdb -o nowhere/out.csv", "Cannot write"),
        ("load new.duckdb --posts follows.parquet", "no user column"),
        ("sql study.duckdb from'posts.csv' -o posts.csv", "would overwrite posts.csv"),
        ("sql study.duckdb selec", "syntax error"),
    ],
)
def test_bad_input_gets_one_message_and_changes_no_file(
    files, demo_path, tmp_path, arguments, expected_message
):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run_cli(*arguments.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert expected_message in result.stderr
    assert "Traceback" not in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_help_does_not_import_the_heavy_libraries():
    script = "import sys, hashtagdb.cli.main; print({'duckdb', 'polars', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
