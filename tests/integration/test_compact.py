import signal
import stat
import subprocess
import sys

import duckdb
import polars as pl
import pytest

import hashtagdb
from hashtagdb import HashtagDBError
from tests.helpers import build_posts, get_timestamp, run_cli, run_subprocess

USER_OBJECTS = """
    create schema mine;
    create sequence mine.ids;
    create table mine.notes (id integer primary key default nextval('mine.ids'), note varchar);
    insert into mine.notes (note) values ('first');
    create macro shout(text) as upper(text);
    create view loud_notes as select id, shout(note) from mine.notes;
"""


@pytest.fixture
def path(tmp_path):
    """A file with one post, and the bytes of an unloaded one."""
    path = tmp_path / "study.duckdb"
    table = pl.DataFrame(
        {"user": ["a", "b"], "time": get_timestamp(0), "text": ["SECRET #x", "kept #x"]}
    )
    with hashtagdb.connect(path) as db:
        db.load([table[:1], table[1:]])
        db.connection.execute("checkpoint")
        db.load(unload=1)
    assert b"SECRET" in path.read_bytes()
    return path


def test_compact_removes_deleted_bytes_and_keeps_everything_else(path):
    path.chmod(0o640)
    link = path.with_name("link.duckdb")
    link.symlink_to(path)
    with hashtagdb.connect(link, threads=1) as db:
        db.connection.execute(USER_OBJECTS)
        unread_relation = db.connection.sql("from posts")
        sizes = db.compact()
        assert sizes["bytes_after"].item() == path.stat().st_size
        assert "locked" in run_subprocess("info", path).stderr
        assert db.sql("select current_setting('threads')").item() == 1
        db.load(build_posts(("c", "x", 1)))
        db.sql("insert into mine.notes (note) values ('second')")
        del unread_relation
    assert b"SECRET" not in path.read_bytes()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert sorted(path.parent.iterdir()) == [link, path]
    with duckdb.connect(path, read_only=True) as connection:
        assert connection.sql("from loud_notes").fetchall() == [(1, "FIRST"), (2, "SECOND")]
        assert connection.sql("select user_id from tau('x') order by 1").fetchall() == [
            ("b",),
            ("c",),
        ]


@pytest.mark.parametrize("killed_call", ["copystat", "open_database"])
def test_kill_during_compact_leaves_file_usable(path, killed_call):
    script = f"""
import os, shutil, signal, sys, hashtagdb
from hashtagdb.engine import storage
db = hashtagdb.connect(sys.argv[1])
db.sql("create table unsaved as select 7")
module = {{"copystat": shutil, "open_database": storage}}["{killed_call}"]
module.{killed_call} = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
db.compact()
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    with hashtagdb.connect(path, read_only=True) as db:
        assert db.sql("select text, unsaved.* from posts, unsaved").rows() == [("kept #x", 7)]
    assert "Compacted" in run_cli("compact", path, check=True).stderr
    assert list(path.parent.iterdir()) == [path]


def test_compact_refuses_while_writes_could_be_lost(path):
    with hashtagdb.connect(path) as db:
        with hashtagdb.connect(path), pytest.raises(HashtagDBError, match="another connection"):
            db.compact()
        db.sql("begin")
        db.sql("create table uncommitted as select 1")
        with pytest.raises(HashtagDBError, match="transaction is open"):
            db.compact()
        db.sql("commit")
        db.compact()
        assert db.sql("from uncommitted").item() == 1


def test_compact_needs_existing_writable_file(db, path):
    with hashtagdb.connect(path, read_only=True) as reader:
        for database in (db, reader):
            with pytest.raises(HashtagDBError, match="open for writing"):
                database.compact()
    assert "There is no database" in run_cli("compact", path.with_name("missing.duckdb")).stderr
    assert list(path.parent.iterdir()) == [path]
