"""Reading SQL statements from a terminal or a pipe."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hashtagdb.cli.terminal import print_message
from hashtagdb.engine.user_query import is_complete_statement

MAX_HISTORY_LINES = 1000
_EXIT_COMMANDS = ("exit", "quit", ".exit", ".quit", r"\q")


def read_statements() -> Iterator[str]:
    """Yield each statement, ended by a semicolon or end of input. Ctrl-C discards a partial one."""
    is_interactive, text = sys.stdin.isatty(), ""
    with _persist_history(is_interactive):
        while True:
            try:
                line = input(("...> " if text else "sql> ") if is_interactive else "")
            except EOFError:
                break
            except KeyboardInterrupt:
                if not is_interactive:
                    raise
                print_message("")
                text = ""
                continue
            if not text and line.strip(" ;").lower() in _EXIT_COMMANDS:
                return
            if text or line.strip(" \t;").partition("--")[0]:
                text += line + "\n"
            if is_complete_statement(text):
                yield text
                text = ""
    if is_interactive:
        print_message("")
    elif text:
        yield text


@contextmanager
def _persist_history(is_interactive: bool) -> Iterator[None]:
    """Load and save the readline history. Windows has no readline; its console has a history."""
    if not is_interactive or sys.platform == "win32":
        yield
        return
    import readline

    file = Path.home() / ".hashtagdb_history"
    with suppress(OSError):
        readline.read_history_file(file)
    readline.set_history_length(MAX_HISTORY_LINES)
    try:
        yield
    finally:
        with suppress(OSError):
            file.touch(0o600)
            readline.write_history_file(file)
