"""`hashtagdb sql` with no query."""

import os
import select
import subprocess
from contextlib import contextmanager

import pytest

from tests.helpers import PROGRAM, run_subprocess

pty = pytest.importorskip("pty", reason="This system has no pseudo-terminals.")


@contextmanager
def open_terminal(database, home):
    """Gives a function that types keys and returns what is shown up to the next prompt."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"HOME": str(home), "TERM": "dumb"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)

    def press(keys):
        os.write(ours, keys.encode())
        shown = b""
        # Recalling a line redraws the prompt, so the next one comes only after a line's end.
        while not shown.endswith((b"sql> ", b"...> ")) or (keys and b"\n" not in shown):
            assert select.select([ours], [], [], 60)[0], shown
            shown += os.read(ours, 4096)
        return shown.decode()

    with subprocess.Popen([PROGRAM, "sql", database], env=environment, **streams) as program:
        try:
            press("")
            yield press
            os.write(ours, b"\x04")
            assert program.wait(60) == 0
        finally:
            program.kill()
            os.close(ours)
            os.close(theirs)


def test_prompt_continues_after_error_and_persists_history(demo_path, tmp_path):
    with open_terminal(demo_path, tmp_path) as press:
        assert "syntax error" in press("selec;\n")
        assert press("select 'a;\n").endswith("...> ")
        assert "5" in press("b'.length() + 1 as n;\n")
        assert "42" in press("select 6 * 7 as n;\n")
    with open_terminal(demo_path, tmp_path) as press:
        assert "42" in press("\x10\n")  # Ctrl-P, as the up arrow does
    assert (tmp_path / ".hashtagdb_history").stat().st_mode & 0o077 == 0


def test_piped_script_stops_at_first_error(demo_path):
    script = "-- tags\nselect count(*) as n\nfrom tags;\n\nselect 2 as m"
    result = run_subprocess("sql", demo_path, "--format", "csv", input=script)
    assert result.stdout == "n\n10\nm\n2\n"
    script = "select len([regexp_extract('a1', '[0-9]')]) as n;\nselect 2 as m;"
    assert (
        run_subprocess("sql", demo_path, "--format", "csv", input=script).stdout == "n\n1\nm\n2\n"
    )
    failed = run_subprocess("sql", demo_path, input="selec;\nselect 1;")
    assert (failed.returncode, failed.stdout) == (1, "")
