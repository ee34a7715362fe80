"""All-pairs transfer entropy at the size of the Daily Kos data, beside PyInform."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import Row, time_call
lazy from pyinform import transfer_entropy  # only this benchmark needs it

import hashtagdb
from hashtagdb.simulation import cascades
from hashtagdb.simulation.cascades import TagPosts

TAGS, USERS, POSTS_PER_USER = 10, 9_000, 20
SLOTS, PEER_USERS = 100, 150


def compare_with_pyinform(_directory: Path, arguments: Namespace) -> Iterator[Row]:
    rng, users = np.random.default_rng(arguments.seed), int(USERS * arguments.scale)
    tags = {}
    for number in range(TAGS):
        counts = 1 + rng.geometric(1 / (POSTS_PER_USER - 1), users)
        days = rng.uniform(0, cascades.DAYS, counts.sum())
        tags[f"tag{number}"] = TagPosts(np.repeat(np.arange(users), counts), days)
    with hashtagdb.connect() as db:
        db.load(cascades.build_posts(tags))
        pairs_per_second = TAGS * users * (users - 1) / time_call(lambda: db.memes("te"))

    series = (rng.random((PEER_USERS, SLOTS)) < POSTS_PER_USER / SLOTS).astype(np.int32)
    elapsed_seconds = time_call(
        lambda: [transfer_entropy(a, b, k=3) for a in series for b in series]
    )
    peer_pairs_per_second = PEER_USERS**2 / elapsed_seconds
    yield {
        "pairs a second": round(pairs_per_second),
        "PyInform's": round(peer_pairs_per_second),
        "ratio": pairs_per_second / peer_pairs_per_second,
    }
