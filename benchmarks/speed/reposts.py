"""Exports with reposts and follower counts, and no follow graph."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from datasets import normalize_weights
from jobs import time_commands
from timing import Row

from hashtagdb.simulation.cascades import START

Generator = Callable[[np.random.Generator, int], pl.DataFrame]


def time_export(directory: Path, arguments: Namespace) -> Iterator[Row]:
    post_count = int(10_000_000 * arguments.scale)
    inputs = write_posts(generate_export, directory, arguments.seed, post_count)
    return time_commands(directory, inputs, ["rank"])


def time_star(directory: Path, arguments: Namespace) -> Iterator[Row]:
    """One original, at two sizes a factor of ten apart."""
    for size in (100_000, 1_000_000):
        post_count = int(size * arguments.scale)
        (size_directory := directory / str(size)).mkdir()
        inputs = write_posts(generate_star, size_directory, arguments.seed, post_count)
        commands = ["rank", "explain star", "influencers star"]
        for row in time_commands(size_directory, inputs, commands):
            yield {"reposts": post_count, **row}


def generate_export(rng: np.random.Generator, post_count: int) -> pl.DataFrame:
    """30 days, 70% reposts, a user for every five posts, and 20,000 tags of Zipf sizes."""
    user_count, original_count = post_count // 5, post_count * 3 // 10
    followers = rng.lognormal(5.5, 1.7, user_count).astype(np.int64)
    authors = rng.choice(user_count, post_count, p=normalize_weights(np.sqrt(1 + followers)))
    tags = rng.choice(20_000, original_count, p=normalize_weights(1 / np.arange(1, 20_001)))
    appeal = (1 + followers[authors[:original_count]]) * rng.lognormal(0, 1, original_count)
    parents = rng.choice(original_count, post_count - original_count, p=normalize_weights(appeal))
    seconds = rng.uniform(0, 30 * 86_400, original_count)
    seconds = np.r_[seconds, seconds[parents] + 1800 * rng.lognormal(0, 1.5, len(parents))]
    posts = _build_posts(authors, followers, parents, seconds)
    tag = pl.format("tag{}", pl.Series(np.r_[tags, tags[parents]]))
    return posts.with_columns(tag=tag).filter(seconds < 30 * 86_400)


def generate_star(rng: np.random.Generator, repost_count: int) -> pl.DataFrame:
    followers = np.r_[50_000_000, rng.lognormal(5.5, 1.7, repost_count).astype(np.int64)]
    seconds = np.r_[0, 1800 * rng.lognormal(0, 1.5, repost_count)]
    parents = np.zeros(repost_count, np.int64)
    posts = _build_posts(np.arange(repost_count + 1), followers, parents, seconds)
    return posts.with_columns(tag=pl.lit("star"))


def write_posts(
    generator: Generator, directory: Path, seed: int, post_count: int
) -> tuple[object, ...]:
    """Generate in another process, and return the options that load the file."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(_write_file, generator, directory / "posts.parquet", seed, post_count).result()
    return "--posts", directory / "posts.parquet"


def _write_file(generator: Generator, path: Path, seed: int, post_count: int) -> None:
    generator(np.random.default_rng(seed), post_count).sort("posted_at").write_parquet(path)


def _build_posts(
    authors: np.ndarray, followers: np.ndarray, parents: np.ndarray, seconds: np.ndarray
) -> pl.DataFrame:
    """The originals come first, and `parents` has an index into them for each later post."""
    first_id, padding = 10**18, pl.Series([None], dtype=pl.Int64)
    padding = padding.new_from_index(0, len(authors) - len(parents))
    return pl.DataFrame(
        {
            "post_id": first_id + np.arange(len(authors)),
            "user_id": authors,
            "followers_count": followers[authors],
            "retweet_id": pl.concat([padding, pl.Series(first_id + parents)]),
            "retweet_user_id": pl.concat([padding, pl.Series(authors[parents])]),
        }
    ).with_columns(posted_at=START + pl.duration(seconds=pl.Series(seconds.astype(np.int64))))
