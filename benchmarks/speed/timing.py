"""Wall time, of a call in this process or of the command line in another."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import duckdb

PROGRAM = Path(sys.executable).with_name("hashtagdb")

Row = dict[str, object]


class Cost(NamedTuple):
    seconds: float
    gib: float


def time_call(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_command(*arguments: object) -> Cost:
    """Return the wall time and peak memory of the command line run with `arguments`.

    A child inherits its parent's peak memory, so generate large inputs in another process.
    """
    start = time.perf_counter()
    with subprocess.Popen(
        [PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        if status:
            sys.exit(f"hashtagdb {arguments} failed: {process.communicate()[1].decode()}")
    return Cost(elapsed, usage.ru_maxrss / 2**20)  # Linux counts in KiB


def time_baseline() -> float:
    """Time a DuckDB window over 20 million rows, as a measure of this machine's speed."""
    with duckdb.connect() as connection:
        query = """
            select max(k) from (
                select row_number() over (partition by hash(i) % 1000000 order by hash(i, 1)) as k
                from range(20000000) as numbers (i)
            )
        """
        return min(time_call(lambda: connection.execute(query).fetchall()) for _ in range(2))
