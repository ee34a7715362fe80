"""Cascades in which every transmission is a repost, and the exports that platforms make of them."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from hashtagdb.simulation import cascades
from hashtagdb.simulation.network import Network

SEED_COUNT = 150
MEAN_DELAY_DAYS = 1 / 24
MEDIAN_DELAY_SECONDS = np.log(2) * MEAN_DELAY_DAYS * 86_400


def simulate_reposts(
    rng: np.random.Generator, network: Network, probabilities: Mapping[str, float]
) -> pl.DataFrame:
    """One row per post, with its true `source`, which is null for an original, and its `root`.

    `probabilities` has each tag's probability of transmission.
    """
    rows = []
    for tag, probability in probabilities.items():
        seeds = cascades.sample_adopters(rng, network.activity, rng.uniform(0, 20, SEED_COUNT))
        roots: dict[int, int] = {}
        for user, day, source in cascades.iterate_cascade(
            rng, network, seeds, probability, MEAN_DELAY_DAYS
        ):
            roots[user] = roots.get(source, user)
            rows.append((user, tag, day, source, roots[user], len(network.followers[user])))
    columns = ["user_id", "tag", "posted_at", "source", "root", "followers_count"]
    return pl.DataFrame(rows, columns, orient="row").with_columns(
        posted_at=cascades.convert_to_timestamp(pl.col("posted_at"), cascades.START),
        source=pl.when(pl.col("source") != pl.col("user_id")).then("source"),
    )


def export_reposts(truth: pl.DataFrame, parent: str, has_counts: bool) -> pl.DataFrame:
    """The posts of `simulate_reposts`, where a repost's `parent` is its "root" or its "source"."""
    parent_user = pl.when(pl.col("source").is_not_null()).then(parent)
    return truth.select(
        "user_id",
        "tag",
        "posted_at",
        *["followers_count"] * has_counts,
        post_id=pl.format("{}-{}", "tag", "user_id"),
        retweet_id=pl.format("{}-{}", "tag", parent_user),
        retweet_user_id=parent_user,
    )


def compute_source_accuracy(truth: pl.DataFrame, transmissions: pl.DataFrame) -> float:
    """The share of one tag's reposts whose likeliest source in `transmissions` is the true one."""
    expected = {*truth.drop_nulls("source").select(pl.col("source", "user_id").cast(str)).rows()}
    likeliest = transmissions.sort("probability", "source").unique("target", keep="last")
    return len(expected & {*likeliest["source", "target"].rows()}) / len(expected)
