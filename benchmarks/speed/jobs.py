"""Whole jobs through the command line, with their peak memory."""

import shutil
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import datasets
import polars as pl
from timing import Row, time_baseline, time_command


def time_startup(directory: Path, arguments: Namespace) -> Iterator[Row]:
    """Small work, where starting Python is most of the time. The median of five."""
    datasets.write_dataset(datasets.generate_cascades, directory, arguments.seed, 0.6)
    pl.read_parquet(directory / "posts.parquet").head(10_000).write_csv(directory / "posts.csv")
    pl.read_parquet(directory / "follows.parquet").write_csv(directory / "follows.csv")
    one_shot = ("rank", "--posts", directory / "posts.csv", "--follows", directory / "follows.csv")
    for job, command_line in {
        "--help": ("--help",),
        "one-shot rank, 10,000 posts": one_shot,
    }.items():
        yield {"job": job, "seconds": median(time_command(*command_line).seconds for _ in range(5))}


def time_paper_size(directory: Path, arguments: Namespace) -> Iterator[Row]:
    inputs = datasets.write_dataset(
        datasets.generate_paper_size, directory, arguments.seed, arguments.scale
    )
    return time_commands(directory, inputs, ["rank", "rank --model ipsi --paper"])


def time_long_tail(directory: Path, arguments: Namespace) -> Iterator[Row]:
    inputs = datasets.write_dataset(
        datasets.generate_long_tail, directory, arguments.seed, arguments.scale
    )
    return time_commands(directory, inputs, ["rank", "rank --memory-limit 1GB"])


def time_own_files(directory: Path, arguments: Namespace) -> Iterator[Row]:
    inputs = ("--posts", arguments.files[0], "--follows", arguments.files[1])
    yield {"job": "one-shot rank", **time_command("rank", *inputs)._asdict()}
    yield from time_commands(directory, inputs, ["rank", "rank --model ipsi+", "memes"])


def time_commands(directory: Path, inputs: tuple[object, ...], jobs: list[str]) -> Iterator[Row]:
    loaded = directory / "loaded.duckdb"
    yield {"job": "load", **time_command("load", loaded, *inputs)._asdict()}
    for job in jobs:
        name, *options = job.split()
        database_copy = shutil.copy(
            loaded, directory / "fresh.duckdb"
        )  # with no stored run to reuse
        yield {"job": job, **time_command(name, database_copy, *options)._asdict()}
    yield {"job": "baseline", "seconds": time_baseline()}
