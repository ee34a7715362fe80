"""No operation of the process that holds a database file releases its lock."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import duckdb
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import build_posts, run_cli

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="tests POSIX record locks")

LOCK_SCRIPT = (
    "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
)


def is_locked(path):
    result = subprocess.run([sys.executable, "-Sc", LOCK_SCRIPT, path], capture_output=True)
    return b"BlockingIOError" in result.stderr


def create_link(path, name, link_method=Path.symlink_to):
    link_path = path.with_name(name)
    link_method(link_path, path)
    return link_path


OPERATIONS = {
    "connect": lambda db, path: hashtagdb.connect(path).close(),
    "connect_read_only": lambda db, path: hashtagdb.connect(path, read_only=True).close(),
    "connect_symlink": lambda db, path: hashtagdb.connect(create_link(path, "link.db")).close(),
    "connect_hard_link": lambda db, path: hashtagdb.connect(
        create_link(path, "link.db", Path.hardlink_to)
    ).close(),
    "load_file": lambda db, path: db.load(path),
    "load_directory": lambda db, path: db.load(path.parent),
    "load_glob": lambda db, path: db.load(path.with_name("*")),
    "exclude_users": lambda db, path: db.rank(exclude_users=create_link(path, "users.csv")),
    "groups": lambda db, path: db.groups(path),
    "graph": lambda db, path: hashtagdb.connect().simulate(graph=path),
    "report": lambda db, path: db.report(create_link(path, "report.html")),
    "output": lambda db, path: run_cli("sql", path, "select 1", "--format=csv", "--output", path),
}


@pytest.mark.parametrize("operation_name", OPERATIONS)
def test_operation_keeps_file_lock(tmp_path, operation_name):
    path = tmp_path / "study.db"
    with hashtagdb.connect(path) as db:
        db.load(build_posts(("a", "x", 0)))
        with suppress(HashtagDBError):
            OPERATIONS[operation_name](db, path)
        assert is_locked(path)
    assert not is_locked(path)


def test_load_keeps_lock_of_other_duckdb_connection(db, tmp_path):
    with duckdb.connect(path := tmp_path / "other.db"):
        with pytest.raises(HashtagDBError, match=r"other\.db is a database, not a file of posts"):
            db.load(path)
        assert is_locked(path)


@pytest.mark.parametrize("pattern", ["", "*"])
def test_load_skips_database_and_wal_among_inputs(tmp_path, pattern):
    build_posts(("a", "x", 0)).write_csv(tmp_path / "posts.csv")
    with hashtagdb.connect(tmp_path / "study.db") as db:
        db.load(build_posts(("b", "x", 0)))
        assert (tmp_path / "study.db.wal").exists()
        assert db.load(tmp_path / pattern).select("sources", "added").row(0) == (1, 1)
