"""Strong and weak scaling on a Dask cluster of this machine, whose workers have one core each."""

import shutil
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import datasets
from timing import Row, time_command
lazy from distributed import Client, LocalCluster, get_task_stream  # only this benchmark needs Dask

import hashtagdb

SHARE = 0.1  # of the paper's size


def measure_scaling(directory: Path, arguments: Namespace) -> Iterator[Row]:
    for size_factor, workers in ((1, 0), (1, 1), (1, 2), (2, 2)):
        loaded = directory / f"loaded-{size_factor}.duckdb"
        if not loaded.exists():
            scale = size_factor * SHARE * arguments.scale
            time_command(
                "load",
                loaded,
                *datasets.write_dataset(
                    datasets.generate_paper_size, directory, arguments.seed, scale
                ),
            )
        database_copy = shutil.copy(loaded, directory / "fresh.duckdb")
        row: Row = {"workers": workers, **_describe_size(loaded)}
        if not workers:
            yield row | time_command("rank", database_copy, "--threads", 1)._asdict()
            continue
        with (
            LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as local,
            Client(local) as client,
            get_task_stream(client) as tasks,
        ):
            cost = time_command(
                "rank", database_copy, "--threads", 1, "--scheduler", local.scheduler_address
            )
        spans = [span for task in tasks.data for span in task["startstops"]]
        busy = sum(span["stop"] - span["start"] for span in spans)
        yield row | cost._asdict() | {"seconds in workers": busy}


def _describe_size(database: Path) -> Row:
    """Count the edges, the mentions, and the pairs of a post and a follower of its author."""
    with hashtagdb.connect(database, read_only=True, memory_limit="250MB") as db:
        [exposure_count] = db.sql("select sum(posts * followers)::bigint from users").row(0)
        return db.info().select("follows", "mentions").row(0, named=True) | {
            "exposures": exposure_count
        }
