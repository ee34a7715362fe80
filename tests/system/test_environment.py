"""A full disk, an unwritable directory, and a system without time zones."""

import os
import resource
import shutil
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import build_chain, run_cli, run_subprocess


@pytest.fixture(scope="module")
def chain_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("chain") / "study.duckdb"
    with hashtagdb.connect(path) as db:
        db.load(*build_chain())
    return path


@pytest.fixture
def chain_path(chain_file, tmp_path):
    return shutil.copy(chain_file, tmp_path / "study.duckdb")


@contextmanager
def limit_file_size(max_bytes):
    """Make each write beyond `max_bytes` fail, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_rank_returns_run_that_cannot_be_stored(chain_path):
    with hashtagdb.connect(chain_path) as db:
        with limit_file_size(100):
            ranking = db.rank(tags="x")
        assert ranking["users"].item() == 14
        assert db.last_run.run_id is None
        assert db.last_run.notes[-1].startswith("This run was not stored: ")
        assert db.rank().equals(ranking)
        assert db.last_run.run_id == 1
    with hashtagdb.connect(chain_path) as db, limit_file_size(100):
        assert db.rank().equals(ranking)
        assert db.last_run.reused


def test_database_stays_usable_when_only_wal_has_space(chain_path):
    with hashtagdb.connect(chain_path) as db:
        db.sql("set checkpoint_threshold = '100B'")
        with limit_file_size(60_000):
            db.rank()
            assert db.sql("select users from latest_spread").item() == 14
        assert db.sql("select current_setting('checkpoint_threshold')").item() == "100 bytes"


def test_rank_command_prints_table_when_wal_cannot_be_created(chain_path):
    Path(f"{chain_path}.wal").symlink_to("missing/wal")  # unlike a mode, this also stops root
    result = run_cli("rank", chain_path, check=True)
    assert "14" in result.stdout
    assert result.stderr.count("was not stored") == 1


def test_rank_command_reads_file_that_cannot_be_upgraded(chain_path):
    run_cli("sql", chain_path, "update _store.format set definitions = 'older'", check=True)
    with limit_file_size(100):
        result = run_cli("rank", chain_path, check=True)
    assert "14" in result.stdout


def test_failed_database_creation_leaves_no_file(tmp_path):
    with pytest.raises(HashtagDBError, match="Cannot create"), limit_file_size(20_000):
        hashtagdb.connect(tmp_path / "new.duckdb")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_failed_output_keeps_earlier_file(chain_path, name):
    (output_path := chain_path.with_name(name)).write_text("earlier output")
    with limit_file_size(100):
        result = run_cli("sql", chain_path, "from posts", "--output", output_path)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: Cannot write {output_path}")
    assert output_path.read_text() == "earlier output"


def test_in_memory_database_spills_outside_current_directory(tmp_path):
    (tmp_path / ".tmp").touch()  # the directory that DuckDB would create
    with chdir(tmp_path), hashtagdb.connect(memory_limit="250MB") as db:
        db.sql("set memory_limit = '40MB'; create temp table numbers as from range(8000000)")
        spill_path = Path(db.sql("select path from duckdb_temporary_files()")["path"][0])
        assert spill_path.parent.parent.stat().st_mode & 0o777 == 0o700


def test_commands_need_no_system_time_zones(tmp_path):
    (tmp_path / "posts.csv").write_text("user,time,text\na,2024-03-01 09:00,#x\n")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONTZPATH": "", "TZDIR": "missing"}}
    arguments = ["--posts", "posts.csv", "--timezone", "Asia/Seoul"]
    run_subprocess("load", "study.duckdb", *arguments, check=True, **options)
    query = "set timezone = 'Asia/Kolkata'; select posted_at from posts"
    assert "05:30" in run_subprocess("sql", "study.duckdb", query, check=True, **options).stdout
