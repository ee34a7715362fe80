"""Estimates from cascades of reposts, with all, part or none of the follow graph."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

import hashtagdb
from hashtagdb.simulation import reposts
from hashtagdb.simulation.network import Network

PROBABILITIES = {f"tag{index}": rho for index, rho in enumerate(np.linspace(0.03, 0.1, 20))}
# The parent that a repost names, one in how many followee lists is loaded, and follower counts.
CASES = [
    ("root", 1, False),
    ("root", 3, False),
    ("root", 3, True),
    ("root", None, True),
    ("source", 1, False),
    ("source", None, True),
]


def measure_cases(seeds: Sequence[int]) -> pl.DataFrame:
    return pl.DataFrame(row for seed in seeds for row in _measure_seed(seed))


def _measure_seed(seed: int) -> Iterator[dict[str, object]]:
    rng = np.random.default_rng(seed)
    network = Network.generate_graph(rng, 10_000)
    truth = reposts.simulate_reposts(rng, network, PROBABILITIES)
    rho = pl.col("tag").replace_strict(PROBABILITIES)
    for parent, stride, has_counts in CASES:
        follows = (
            network.list_follows().filter(pl.col("follower") % stride == 0) if stride else None
        )
        with hashtagdb.connect() as db:
            db.load(reposts.export_reposts(truth, parent, has_counts), follows)
            errors = db.rank().select(
                viral=(pl.col("verdict") == "viral").mean(),
                rho_ratio=(pl.col("rho") / rho).median(),
                coverage=rho.is_between("rho_low", "rho_high").mean(),
                delay_ratio=pl.col("median_delay").dt.total_seconds().median()
                / reposts.MEDIAN_DELAY_SECONDS,
            )
            accuracies = [
                reposts.compute_source_accuracy(truth.filter(tag=tag), db.transmissions(tag))
                for tag in [*PROBABILITIES][::4]
            ]
        case = f"{parent}, lists: {f'1 in {stride}' if stride else 'none'}, counts: {has_counts}"
        row = {"seed": seed, "case": case, "source_accuracy": np.mean(accuracies)}
        yield row | errors.row(0, named=True)
