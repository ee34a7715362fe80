"""An output file replaces no input, keeps its permissions, and can be read back."""

import os
import shutil
from pathlib import Path

import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from hashtagdb.engine.output_files import replace_atomically
from tests.helpers import build_chain, build_posts, run_cli

POSTS_PATH = Path("data/a/b/posts.csv")


@pytest.fixture(scope="module")
def example_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("example")
    post_rows, follow_rows = build_chain("@u")
    (directory / POSTS_PATH).parent.mkdir(parents=True)
    post_rows.write_csv(directory / POSTS_PATH)
    follow_rows.write_csv(directory / "follows.csv")
    shutil.make_archive(directory / "follows", "zip", directory, "follows.csv")
    with hashtagdb.connect(directory / "study.duckdb") as db:
        db.load(directory / "data", directory / "follows.zip")
    return directory


@pytest.fixture
def copied_directory(example_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(example_directory, tmp_path / "copy"))


@pytest.mark.parametrize(
    ("arguments", "output_path"),
    [
        ("rank --posts data --follows follows.csv", POSTS_PATH),
        ("rank --posts data/**/*.csv --follows follows.csv", POSTS_PATH),
        ("rank --posts data/../data/* --follows follows.csv", POSTS_PATH),
        ("rank study.duckdb", POSTS_PATH),
        ("rank study.duckdb --format csv", "follows.zip"),
        ("explain study.duckdb x", POSTS_PATH),
        ("info study.duckdb", POSTS_PATH),
        ("sql study.duckdb from(tags)", POSTS_PATH),
        ("simulate new.duckdb --graph data", POSTS_PATH),
    ],
)
def test_output_refuses_input_file(example_directory, arguments, output_path):
    expected = (example_directory / output_path).read_bytes()
    result = run_cli(*arguments.split(), "--output", output_path, cwd=example_directory)
    assert result.returncode == 1
    assert f"would overwrite {output_path}" in result.stderr
    assert (example_directory / output_path).read_bytes() == expected


@pytest.mark.usefixtures("copied_directory")
def test_moved_source_is_recognized_by_content():
    chart_path = POSTS_PATH.rename("chart.svg")
    with hashtagdb.connect("study.duckdb") as db:
        assert (db.is_source(chart_path), db.is_source("missing.csv")) == (True, False)
        with pytest.raises(HashtagDBError, match=r"would overwrite chart\.svg"):
            db.evaluate(chart=chart_path)


@pytest.mark.usefixtures("copied_directory")
def test_output_refuses_database_that_command_creates():
    with (
        pytest.raises(HashtagDBError, match="a database"),
        replace_atomically(Path("new.db")) as path,
    ):
        path.write_text(f"{shutil.copy('study.duckdb', 'new.db')}")
    assert Path("new.db").read_bytes() == Path("study.duckdb").read_bytes()


@pytest.mark.usefixtures("copied_directory")
@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_output_replaces_earlier_output_and_keeps_mode(name):
    path = Path(name)
    path.write_text("earlier output")
    path.chmod(0o600)
    os.utime(path, (0, 0))
    run_cli("sql", "study.duckdb", "select 4 / 2 as half from tags", "-o", path, check=True)
    assert b"half" in path.read_bytes()
    assert (path.stat().st_mode & 0o777, path.stat().st_mtime > 0) == (0o600, True)


def test_database_keeps_mode_of_empty_file(tmp_path):
    (path := tmp_path / "study.duckdb").touch(0o600)
    hashtagdb.connect(path).close()
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.usefixtures("copied_directory")
def test_exported_user_ids_match_in_exclude_users():
    query = "select user_id from users where user_id in ('@u0', '@u1')"
    run_cli("sql", "study.duckdb", query, "--output", "excluded.csv", check=True)
    assert "'@u0" in Path("excluded.csv").read_text()
    with hashtagdb.connect("study.duckdb") as db:
        assert db.rank(exclude_users=["excluded.csv", "u2"])["users"].item() == 11


def test_exported_texts_load_unchanged(tmp_path):
    texts = ["@ana", "'@ana", "''=1", "=1+1", "+a", "-a", "-5", "'-5", "'tis", "a'@b"]
    rows = build_posts(*((text, text, 0) for text in texts)).with_columns(text=pl.Series(texts))
    query = "select user_id, tag, posted_at, text from posts natural join mentions order by all"
    with hashtagdb.connect(tmp_path / "study.duckdb") as db:
        db.load(rows, hashtag_style="verbatim")
        expected = db.sql(query)
    assert set(expected["user_id"]) == set(expected["text"]) == set(texts)
    run_cli("sql", "study.duckdb", query, "--output", "posts.csv", cwd=tmp_path, check=True)
    written = pl.read_csv(tmp_path / "posts.csv")
    assert written.filter(pl.col("text").str.contains("^[=+@-]"))["text"].to_list() == ["-5"]
    with hashtagdb.connect() as db:
        db.load(tmp_path / "posts.csv", hashtag_style="verbatim")
        assert db.sql(query).equals(expected)


def test_gephi_edges_have_no_apostrophe(tmp_path):
    rows = build_posts(("@ana", "x", 0), ("@bo", "x", 1)).with_columns(
        source=pl.Series([None, "@ana"])
    )
    with hashtagdb.connect(tmp_path / "study.duckdb") as db:
        db.load(rows, parent_user_column="source")
    result = run_cli("transmissions", tmp_path / "study.duckdb", "x", "--gephi", check=True)
    assert result.stdout.splitlines()[1].startswith("ana,bo,Directed,")
