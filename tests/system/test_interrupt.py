"""Ctrl-C stops the work and leaves the file sound."""

import os
import pty
import signal
import subprocess
import threading

import pytest

import hashtagdb
from tests.helpers import PROGRAM, build_follows, build_posts, run_subprocess

ENDLESS = "select max(hash(range)) from range(1000000000000000)"


@pytest.fixture(autouse=True)
def default_sigint_handler():
    """A shell starts background jobs with Ctrl-C ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt_during(activity):
    """A progress callback that presses Ctrl-C once, and then lets the work run into it."""
    pressed = threading.Event()

    def on_progress(current, _done):
        if current.startswith(activity) and not pressed.is_set():
            pressed.set()
            os.kill(os.getpid(), signal.SIGINT)
            threading.Event().wait(0.3)

    return on_progress


def test_interrupted_load_stores_nothing_and_can_be_retried(demo_path):
    new = build_posts(("new", "tag", 1)), build_follows(("new", "1"))
    with hashtagdb.connect(demo_path, on_progress=interrupt_during("Storing posts")) as db:
        before = db.info()
        with pytest.raises(KeyboardInterrupt):
            db.load(*new)
        assert db.info().equals(before)
        assert db.load(*new)["added"].to_list() == [1, 1]


@pytest.mark.parametrize("ask", [lambda db: db.rank(), lambda db: db.sql("from spread()")])
def test_interrupted_rank_stores_no_run(demo_path, ask):
    with hashtagdb.connect(demo_path, on_progress=interrupt_during("Fitting")) as db:
        with pytest.raises(KeyboardInterrupt):
            ask(db)
        assert db.info()["runs"].item() == 0
        assert len(ask(db)) == 10


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
def test_termination_signal_removes_temporary_files(tmp_path, signal_number):
    """The load copies standard input, and the signal arrives before that ends."""
    with subprocess.Popen(
        [PROGRAM, "load", tmp_path / "new.duckdb", "--posts", "-"],
        stdin=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"user,time,text\n" + b"u,2024-03-01,hi #x\n" * 100_000)
        process.stdin.flush()
        assert any(path.stat().st_size for path in tmp_path.glob("hashtagdb-*/*"))
        process.send_signal(signal_number)
        assert process.wait(timeout=60) == 128 + signal_number
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("source", ["-", "/dev/stdin"])
def test_sigint_stops_load_that_is_blocked_on_pipe(tmp_path, source):
    arguments = [PROGRAM, "load", tmp_path / "new.duckdb", "--posts", source]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as process:
        # More than the pipe's capacity, so the write returns only once the load is reading.
        process.stdin.write(b"user,time,tag\n" * 100_000)
        process.stdin.flush()
        threading.Event().wait(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    assert list(tmp_path.iterdir()) == []


def test_terminal_shows_progress_and_sigint_cancels_query(demo_path):
    screen, terminal = pty.openpty()
    arguments = [PROGRAM, "sql", demo_path, f"create table endless as {ENDLESS}"]
    with subprocess.Popen(
        arguments, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(terminal)
        shown = b""
        while shown.count(b"Running the query") < 3:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    os.close(screen)
    assert "endless" not in run_subprocess("sql", demo_path, "show tables", check=True).stdout
