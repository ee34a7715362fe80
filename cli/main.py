"""The program: its commands, and its one way of failing."""

import gc
import io
import signal
import sys
from typing import Annotated

import typer

import hashtagdb
from hashtagdb import HashtagDBError
from hashtagdb.cli.commands import add_commands
from hashtagdb.cli.parameters import Verbose
from hashtagdb.cli.terminal import print_message

_TERMINATION_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]

app = typer.Typer(
    help="Which hashtags spread from person to person, and which were only in the news?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
add_commands(app)


def main() -> None:
    gc.set_threshold(100_000)  # or collections during the imports are a tenth of a small job
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    for signal_number in _TERMINATION_SIGNALS:
        if signal.getsignal(signal_number) == signal.SIG_DFL:  # nohup ignores SIGHUP
            signal.signal(signal_number, _exit_on_signal)
    try:
        run_app()
    finally:
        gc.freeze()  # spares the exit a last walk over every object


def run_app() -> None:
    """Run the command in `sys.argv` and raise `SystemExit`, without configuring the interpreter."""
    try:
        app()
    except (HashtagDBError, OSError) as error:
        print_message(f"Error: {error}", "red")
        sys.exit(1)


def _exit_on_signal(signal_number: int, _frame: object) -> None:
    """Raise `SystemExit`, which cancels the work and removes its temporary files."""
    for each in _TERMINATION_SIGNALS:
        signal.signal(each, signal.SIG_IGN)  # a second signal must not interrupt the cleanup
    sys.exit(128 + signal_number)


def _show_version(is_requested: bool) -> None:
    if is_requested:
        typer.echo(f"hashtagdb {hashtagdb.__version__}")
        raise typer.Exit


@app.callback()
def _accept_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    pass
