"""Folders, zip files and pipes; the limits; and loads that are cut off."""

import gzip
import resource
import signal
import subprocess
import sys
import zipfile

import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import START, fetch_mentions, run_cli, run_subprocess
from tests.integration.loading.helpers import CASES, fetch_stored_rows

TABLE = "user,time,tag\n{},2024-03-01,x\n"


def test_load_reads_directory_and_zip_archive(db, write_file, tmp_path):
    files = {"a.csv": TABLE.format("a"), "more/b": TABLE.format("b"), "quiet hour.jsonl": ""}
    files |= dict.fromkeys(("README.txt", ".hidden", "__MACOSX/a.csv"), "not data")
    with zipfile.ZipFile(tmp_path / "raw.zip", "w") as archive:
        for name, content in files.items():
            archive.write(write_file(content, f"raw/{name}"), name)
    for given in ("raw", "raw.zip"):
        summary = db.load(tmp_path / given)
        assert summary["sources"].item() == 2
        assert "quiet hour.jsonl is empty" in summary["notes"][0][0]
    assert [user for user, *_ in fetch_mentions(db)] == ["a", "b"]
    db.load(unload=tmp_path / "raw/more")
    assert [user for user, *_ in fetch_mentions(db)] == ["a", "b"]  # the zip file has them too
    db.load(unload=tmp_path / "raw.zip")
    assert [user for user, *_ in fetch_mentions(db)] == ["a"]


def test_cli_loads_standard_input_and_reports_column_mapping(write_file, tmp_path):
    tweets = (CASES / "report-half-written-lines/tweets.jsonl").read_text()
    graph = write_file("# Directed graph\n[red]\x1b[2J\t2\n3\t\n4\t2\n", "edges.txt")
    said = run_subprocess(
        "load", tmp_path / "s.duckdb", "--posts", "-", "--follows", graph, input=tweets
    )
    for words in (
        *("Posts: 3 added, 2 rejected", "as Twitter API v1.1", "Time zone: UTC"),
        *("standard input, line 2: it is not valid JSON. The view `rejects`", "Follows: 2 added"),
        *("as SNAP edge list (follower=1, followee=2)", "Edges: follower to followee"),
    ):
        assert words in said.stderr
    warned = run_cli("info", tmp_path / "s.duckdb").stderr
    assert "Warning: Only 0 of the 3 posters are in the follow graph" in warned


def test_one_shot_command_escapes_reject_and_omits_rejects_view(write_file):
    path = write_file(TABLE.format("a") + "b,[red]\x1b[2J,x\n")
    said = run_cli("rank", "--posts", path).stderr
    assert r"line 3: cannot read the time [red]\x1b[2J. To see them all, load" in said


def write_zip_of_zeros(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a", "w") as file,
    ):
        for _ in range(260):
            file.write(bytes(1 << 20))


@pytest.mark.parametrize(
    ("write", "expected_message"),
    [
        (lambda path: path.write_text(TABLE.format("a") + "x" * (40 << 20)), "limit of 32 MiB"),
        (
            lambda path: path.write_text('{"user":1,"time":1,"tag":1}\n' * 2 + "x" * (40 << 20)),
            "limit of 32 MiB",
        ),
        (lambda path: path.write_text('{"a":' * 150 + "1" + "}" * 150), "100 levels"),
        (lambda path: path.write_text("[" * 100_000 + "]" * 100_000), "100 levels"),
        (
            lambda path: path.write_bytes(
                gzip.compress(b"user,time,tag\n") + gzip.compress((b" " * 99_999 + b"\n") * 90) * 32
            ),
            "500 times",
        ),
        (write_zip_of_zeros, "500 times"),
    ],
)
def test_limits(db, tmp_path, write, expected_message):
    write(tmp_path / "big")
    with pytest.raises(HashtagDBError, match=expected_message):
        db.load(tmp_path / "big")


@pytest.fixture
def many_posts(tmp_path):
    numbers = pl.int_range(130_000)
    table = pl.select(user=numbers % 999, time=START, text=numbers.hash().cast(pl.String) + " #x")
    table.write_parquet(tmp_path / "many.parquet")
    return tmp_path / "many.parquet"


KILLED = """
import hashtagdb, os, sys
def die(activity, _done):
    if activity == "Saving":
        os.kill(os.getpid(), 9)
hashtagdb.connect(sys.argv[1], on_progress=die).load(sys.argv[2])
"""


def kill_during_load(database, posts):
    assert subprocess.run([sys.executable, "-c", KILLED, database, posts]).returncode == -9


def fill_disk_during_load(database, posts):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (database.stat().st_size + 100_000,) * 2)

    result = run_subprocess("load", database, "--posts", posts, preexec_fn=limit_files)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "Free some space" in result.stderr


@pytest.mark.parametrize("cut_off", [kill_during_load, fill_disk_during_load])
def test_aborted_load_preserves_data_and_can_be_retried(demo_path, many_posts, cut_off):
    with hashtagdb.connect(demo_path) as db:
        before = fetch_stored_rows(db)
    cut_off(demo_path, many_posts)
    with hashtagdb.connect(demo_path) as db:
        assert fetch_stored_rows(db) == before
        limit = db.sql("select current_setting('memory_limit')").item()
        assert db.load(many_posts)["added"].item() == 130_000
        assert db.sql("select current_setting('memory_limit')").item() == limit
