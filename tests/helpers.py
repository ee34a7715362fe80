import io
import os
import subprocess
import sys
from contextlib import chdir
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest

import hashtagdb
from hashtagdb.cli.main import run_app

PROGRAM = Path(sys.executable).with_name("hashtagdb")
START = datetime(2024, 3, 1, tzinfo=UTC)


def get_timestamp(days):
    return START + timedelta(days=days)


def build_posts(*rows):
    """Rows of (user, tag, days after START)."""
    timed = [(user, tag, get_timestamp(days)) for user, tag, days in rows]
    return pl.DataFrame(timed, schema=["user", "tag", "time"], orient="row")


def build_follows(*rows):
    """Rows of (follower, followee) or (follower, followee, days after START)."""
    dated = [(row[0], row[1], get_timestamp(row[2]) if len(row) > 2 else None) for row in rows]
    schema = {"follower": None, "followee": None, "since": pl.Datetime("us", "UTC")}
    return pl.DataFrame(dated, schema=schema, orient="row")


def build_chain(user_prefix="u"):
    """Return posts and follows: 31 users in a chain, of whom the first 14 post `x` in turn."""
    user_ids = [f"{user_prefix}{index}" for index in range(31)]
    post_rows = [(user_id, "x", index) for index, user_id in enumerate(user_ids[:14])]
    return build_posts(*post_rows), build_follows(*zip(user_ids[1:], user_ids, strict=False))


def rank_dataset(posts, follows, **options):
    with hashtagdb.connect() as db:
        db.load(posts, follows)
        return db.rank(**options)


def convert_delay_to_seconds(ranking):
    """The `ranking` as SQL, CSV and JSON give it, with `median_delay` in seconds."""
    seconds = [
        None if delay is None else delay.total_seconds() for delay in ranking["median_delay"]
    ]
    return ranking.with_columns(median_delay=pl.Series(seconds, dtype=pl.Float64))


def fetch_mentions(db):
    query = "select user_id, tag, strftime(posted_at, '%Y-%m-%d %H:%M:%S') from mentions"
    return sorted(db.sql(query).rows())


def run_cli(*arguments, cwd=".", env=None, check=False):
    """Run the command line in this process, with the options and result of `subprocess.run`.

    Standard input is empty. An exception that would print a traceback propagates to the test.
    """
    argv = [PROGRAM.name, *map(str, arguments)]
    stdout, stderr = io.StringIO(), io.StringIO()
    with (
        chdir(cwd),
        patch.dict(os.environ, dict(os.environ if env is None else env), clear=True),
        patch.multiple(sys, argv=argv, stdin=io.StringIO(), stdout=stdout, stderr=stderr),
        patch.object(sys, "excepthook", sys.excepthook),  # Typer replaces it
        pytest.raises(SystemExit) as exit_info,
    ):
        run_app()
    result = subprocess.CompletedProcess(
        argv, exit_info.value.code or 0, stdout.getvalue(), stderr.getvalue()
    )
    if check:
        assert result.returncode == 0, result.stderr
    return result


def run_subprocess(*arguments, **options):
    """Run the installed program, for tests of file locks, pipes and state read at start-up."""
    return subprocess.run(
        [PROGRAM, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
