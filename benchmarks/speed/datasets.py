"""Generated posts and follows, written as posts.parquet and follows.parquet."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from hashtagdb.simulation import cascades, epidemics
from hashtagdb.simulation.cascades import TagPosts
from hashtagdb.simulation.network import Network

DatasetGenerator = Callable[[np.random.Generator, float], tuple[pl.DataFrame, Network]]


def write_dataset(
    generate_dataset: DatasetGenerator, directory: Path, seed: int, scale: float
) -> tuple[object, ...]:
    """Generate the dataset in another process, and return the options that load it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(_write_files, generate_dataset, directory, seed, scale).result()
    return "--posts", directory / "posts.parquet", "--follows", directory / "follows.parquet"


def generate_cascades(rng: np.random.Generator, scale: float) -> tuple[pl.DataFrame, Network]:
    """10,000 users and fifty tags, from one that does not spread to the edge of an epidemic."""
    network = Network.generate_graph(rng, int(10_000 * scale))
    tags = {}
    for number, probability in enumerate(np.linspace(0, 0.07, 50)):
        days = rng.uniform(0, cascades.DAYS, network.size // 100)
        seeds = cascades.sample_adopters(rng, network.activity, days)
        first = TagPosts.from_adoptions(
            cascades.simulate_cascade(rng, network, seeds, probability, mean_delay=0.3)
        )
        again = cascades.sample_repeat_posts(
            rng, first, rng.poisson(1, len(first.user)), mean_delay=1
        )
        tags[f"tag{number}"] = TagPosts.concatenate_parts(first, again)
    # A tenth are reposts, for the methods that read those.
    author_before = pl.col("user_id").shift().over("tag")
    parent = pl.when(pl.row_index() % 10 == 0).then(author_before)
    return cascades.build_posts(tags).with_columns(parent_user_id=parent), network


def generate_paper_size(rng: np.random.Generator, scale: float) -> tuple[pl.DataFrame, Network]:
    """Kim and Seo's LiveJournal test: 4.85M users, 69M edges, 100 tags, 39M mentions, 50 days."""
    network = _generate_skewed_graph(rng, int(4_850_000 * scale), int(69_000_000 * scale))
    tags = {}
    for number, daily_branching in enumerate(np.linspace(0.2, 0.5, 20)):
        seed_posts = TagPosts(rng.choice(network.follower, 10), rng.integers(20, size=10))
        rho = daily_branching / network.branching_factor
        tags[f"spread{number}"] = epidemics.simulate_si(rng, network, seed_posts, rho, days=50)
    spread = sum(len(tag_posts.user) for tag_posts in tags.values())
    noise = rng.multinomial(max(int(39_000_000 * scale) - spread, 0), rng.dirichlet(np.ones(80)))
    for number, users in enumerate(noise):
        posters = rng.choice(network.size, users, replace=False)
        tags[f"noise{number}"] = TagPosts(posters, rng.integers(50, size=users))
    return cascades.build_posts(tags, days=50), network


def generate_long_tail(rng: np.random.Generator, scale: float) -> tuple[pl.DataFrame, Network]:
    """100,000 tags of Zipf sizes, 5M mentions, 10M edges, three accounts of a million followers."""
    users, mentions, tags = int(2_000_000 * scale), int(5_000_000 * scale), int(100_000 * scale)
    network = _generate_skewed_graph(rng, users, int(7_000_000 * scale), hub_count=3)
    popularity = 1 / np.arange(1, tags + 1)
    tag = np.repeat(
        np.arange(tags), 1 + rng.multinomial(mentions - tags, normalize_weights(popularity))
    )
    # A tag has a peak of some days, and well-followed users post more.
    day = rng.uniform(0, cascades.DAYS, tags)[tag] + rng.normal(0, 3, mentions)
    posts = pl.DataFrame(
        {
            "user_id": rng.choice(users, mentions, p=normalize_weights(network.activity)),
            "tag": tag,
            "second": (day % cascades.DAYS * 86_400).astype(np.int64),
        }
    )
    posted_at = cascades.START + pl.duration(seconds="second")
    return posts.select("user_id", tag=pl.format("tag{}", "tag"), posted_at=posted_at), network


def _generate_skewed_graph(
    rng: np.random.Generator, users: int, edges: int, hub_count: int = 0
) -> Network:
    """Generate log-normal in- and out-degrees. Half of all users also follow each hub."""
    popularity = rng.lognormal(0, 1.2, users)
    follower_counts = rng.multinomial(edges, normalize_weights(popularity))
    follower = rng.permutation(
        np.repeat(np.arange(users), rng.multinomial(edges, normalize_weights(popularity)))
    )
    hub_followers = [rng.choice(users, users // 2, replace=False) for _ in range(hub_count)]
    follower = np.concatenate([*hub_followers, follower[follower_counts[:hub_count].sum() :]])
    follower_counts[:hub_count] = users // 2
    offsets = np.concatenate(([0], np.cumsum(follower_counts)))
    return Network(offsets, follower, np.zeros(users, np.int64), np.sqrt(1 + follower_counts))


def normalize_weights(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()


def _write_files(
    generate_dataset: DatasetGenerator, directory: Path, seed: int, scale: float
) -> None:
    posts, network = generate_dataset(np.random.default_rng(seed), scale)
    posts.sort("posted_at").write_parquet(directory / "posts.parquet")
    network.list_follows().write_parquet(directory / "follows.parquet")
